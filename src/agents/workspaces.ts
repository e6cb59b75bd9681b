import { clip, oneLine, plural } from "../kit/output/text.ts";
import { Queue } from "../kit/process/queue.ts";
import { type Agent, isActive, type Job, type Ledger, type Workspace } from "./ledger.ts";
import { checkOut, type MergePreview, mergeBack, saveWork, tidy } from "./worktrees.ts";

/** Ties worktrees to the ledger, and runs their git commands one at a time, since they share a repository's locks. */
export class Workspaces {
  readonly #ledger: Ledger;
  readonly #queue = new Queue();

  constructor(ledger: Ledger) {
    this.#ledger = ledger;
  }

  of(agent: Agent): Workspace | undefined {
    return this.#ledger.find("workspace", agent.workspace);
  }

  async enter(agent: Agent): Promise<void> {
    const workspace = this.of(agent);
    if (workspace) await this.#change(workspace, () => checkOut(workspace));
  }

  async leave(job: Job): Promise<void> {
    const workspace = this.of(this.#ledger.agentOf(job));
    if (!workspace) return;
    await this.#change(workspace, () => saveWork(workspace, `${job.agent}: ${clip(oneLine(job.task), 60)}`));
    await this.#change(workspace, async () =>
      this.#users(workspace).some((user) => user !== job) ? {} : tidy(workspace),
    );
  }

  async merge(agent: Agent, approve: (preview: MergePreview) => Promise<void>): Promise<string> {
    const workspace = this.of(agent);
    if (!workspace) throw new Error(`${agent.id} works in the shared folder, so there is nothing to merge.`);
    const [user] = this.#users(workspace);
    if (user) throw new Error(`${user.agent} is still working there. Wait for it or cancel it first.`);
    // An interrupted agent has not committed its work.
    await this.#change(workspace, () => saveWork(workspace, `${agent.id}: unfinished work`));
    if (workspace.changed === 0) return `${agent.id} has no changes left to merge.`;
    // Not queued: it may wait for the user's answer, and it takes none of the repository's locks.
    const { files, base } = await mergeBack(workspace, approve);
    this.#ledger.update("workspace", workspace, { base, changed: 0 });
    await this.#change(workspace, async () => (this.#users(workspace).length > 0 ? {} : tidy(workspace)));
    const list = files.slice(0, 30).join(", ");
    return `Merged ${plural(files.length, "file")} from ${workspace.branch} into the working tree, uncommitted: ${list}`;
  }

  #users(workspace: Workspace): Job[] {
    return this.#ledger
      .all("job")
      .filter((job) => isActive(job) && this.#ledger.agentOf(job).workspace === workspace.id);
  }

  #change(workspace: Workspace, work: () => Promise<Partial<Workspace>>): Promise<void> {
    return this.#queue.run(async () => {
      const change = await work();
      if (Object.keys(change).length > 0) this.#ledger.update("workspace", workspace, change);
    });
  }
}
