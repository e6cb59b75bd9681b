import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { errorMessage } from "../../kit/output/text.ts";
import type { Kit } from "../../kit/owners/kit.ts";
import { statePath } from "../../kit/storage/store.ts";
import { say } from "../../kit/ui/say.ts";
import { CHECKPOINT_ENTRY, type Checkpoint } from "./checkpoints.ts";
import { prune } from "./prune.ts";
import { type Limits, takeSnapshot } from "./snapshot.ts";
import { SnapshotStore } from "./store.ts";

export interface RewindSettings extends Limits {
  keepDays: number;
}

/** A folder that was too large is not listed again on every prompt. */
const RETRY_MS = 10 * 60_000;

/** Takes one Pi session's snapshots, and notes each in the conversation. */
export class Recorder {
  readonly kit: Kit;
  readonly settings: RewindSettings;
  /** Set while /rewind moves the conversation, so that nobody is asked about the files again. */
  isRewinding = false;
  readonly #pi: ExtensionAPI;
  #store: SnapshotStore | undefined;
  #failure: { reason: string; at: number } | undefined;

  constructor(pi: ExtensionAPI, kit: Kit, settings: RewindSettings) {
    this.#pi = pi;
    this.kit = kit;
    this.settings = settings;
  }

  async store(): Promise<SnapshotStore> {
    this.#store ??= await SnapshotStore.open(this.kit.settings.cwd, statePath("snapshots"));
    return this.#store;
  }

  note(checkpoint: Omit<Checkpoint, "version">): void {
    if (this.kit.lifetime.ctx) CHECKPOINT_ENTRY.append(this.#pi, checkpoint);
  }

  /** Never throws: the work goes on without a snapshot, and the user is told once. */
  async record(moment: "before" | "after", ctx: ExtensionContext): Promise<void> {
    const earlier = this.#failure;
    if (earlier && Date.now() - earlier.at < RETRY_MS) return this.note({ moment, failure: earlier.reason });
    try {
      const store = await this.store();
      this.note({ moment, snapshot: await store.exclusively(() => takeSnapshot(store, this.settings)) });
      if (moment === "after" && ctx.hasUI) this.kit.lifetime.background(() => prune(store, this.settings.keepDays));
    } catch (error) {
      const reason = errorMessage(error).replace(/\.$/, "");
      this.#failure = { reason, at: Date.now() };
      this.note({ moment, failure: reason });
      if (!earlier && this.kit.lifetime.ctx?.hasUI) say(ctx, `/rewind cannot cover files here: ${reason}.`, "warning");
    }
  }
}
