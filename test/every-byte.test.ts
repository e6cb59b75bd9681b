// Turns, rewinds and merges at random.
// The model is plain: what the files were at each snapshot, read without git, and what git said of the user's commits.
import * as fs from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { checkOut, saveAndTidy } from "../src/agents/workspace/folder.ts";
import { mergeBack } from "../src/agents/workspace/merge.ts";
import { finishInterrupted } from "../src/kit/storage/transaction.ts";
import { anyAction, fileAction, perform, TEMPLATE } from "./harness/actions.ts";
import { withFault } from "./harness/faults.ts";
import { SnapshotProject } from "./harness/snapshots.ts";

const RUNS = Number(process.env.PROPERTY_RUNS ?? 30);
const SEED = Number(process.env.PROPERTY_SEED ?? 16);
/** The oldest stash is the user's. One that was made since stays on the list. */
const COMMITS = `git rev-list --objects feature main $(git stash list --format=%H | tail -1) && git symbolic-ref HEAD
  git -C inner rev-list --objects HEAD && git -C sub rev-list --objects HEAD`;

const actions = fc.array(anyAction, { minLength: 1, maxLength: 4 });
const fault = fc.option(fc.tuple(fc.constantFrom("kill", "full disk"), fc.nat(45)), { freq: 2, nil: undefined });
const step = fc.oneof(
  fc.record({ kind: fc.constant("turn"), actions, fault }),
  fc.record({ kind: fc.constant("user"), actions }),
  {
    weight: 2,
    arbitrary: fc.record({ kind: fc.constant("rewind"), to: fc.nat(9), takesCommits: fc.boolean(), fault }),
  },
  fc.record({ kind: fc.constant("merge"), actions: fc.array(fileAction, { minLength: 1, maxLength: 4 }), fault }),
  fc.record({ kind: fc.constant("damage"), file: fc.constantFrom("index", "HEAD", "latest.json") }),
);

class Sequence {
  /** Each snapshot, with the files as they were. */
  states = [];
  /** What the user changed last, which a rewind keeps unless it is told otherwise. */
  yours = [];

  constructor(project) {
    this.project = project;
  }

  async record() {
    this.states.push({ id: await this.project.snapshot(), tree: this.project.tree() });
  }

  /** Whether the fault struck. Pi is then started again. */
  async survive(fault, work) {
    if (!fault) return work().then(() => false);
    if (!(await withFault(...fault, work))) return false;
    this.project.restart();
    await finishInterrupted(this.project.journals, this.project.root);
    return true;
  }

  async turn({ actions, fault }) {
    if (await this.survive(fault, () => this.record())) await this.record();
    for (const action of actions) perform(this.project, action);
    this.yours = [];
  }

  async user({ actions }) {
    const before = this.project.tree();
    for (const action of actions) perform(this.project, action);
    this.yours = differing(before, this.project.tree());
  }

  async merge({ actions, fault }) {
    const { project } = this;
    const id = `w${this.states.length}`;
    const workspace = { id, repository: project.root, path: join(project.base, id), branch: `rig/${id}`, changed: 0 };
    await this.record();
    this.yours = [];
    // An earlier action may have broken the repository.
    const made = await checkOut(workspace).catch(() => undefined);
    if (!made) return;
    Object.assign(workspace, made);
    for (const action of actions) perform(project, action, workspace.path);
    Object.assign(workspace, await saveAndTidy(workspace, "Work"));
    if (workspace.changed === 0) return;
    const merge = () => mergeBack(workspace, { journals: project.journals, approve: async () => {} });
    await this.survive(fault, merge).catch((error) => {
      expect(error.message).toMatch(/conflicts in|was refused|nothing was changed/);
      expect(project.tree()).toEqual(this.states.at(-1).tree);
    });
  }

  async damage({ file }) {
    fs.writeFileSync((await this.project.store()).path(file), "");
  }

  async rewind({ to, takesCommits, fault }) {
    const { project, yours } = this;
    const target = this.states[to % this.states.length];
    const before = project.tree();
    project.undo = undefined;
    const isStruck = await this.survive(fault, () => project.goTo(target.id, { takesCommits }, yours));
    const after = project.tree();
    if (project.undo) this.states.push({ id: project.undo, tree: before });
    if (isStruck && differing(before, after).length === 0) return;
    // What the user changed stays, and may be in the way of what lies above or below it.
    const isNearYours = (path) => yours.some((own) => isAtOrBelow(path, own) || isAtOrBelow(own, path));
    const isExcused = (path) => isNearYours(path) || repositoriesAt(project, path).length > 0;
    expect(differing(after, target.tree).filter((path) => !isExcused(path))).toEqual([]);
    expect(differing(before, after).filter((path) => yours.includes(path))).toEqual([]);
    expect(project.undo).toBeDefined();
  }

  async comeBackTo({ id, tree }) {
    const { project } = this;
    const goTo = async () => [...(await project.goTo(id, { takesCommits: true })).left];
    let left = await goTo();
    const made = left.filter(([, why]) => why.includes("made since"));
    for (const [path] of made) fs.rmSync(join(project.root, path), { recursive: true });
    if (made.length > 0) left = await goTo();
    expect([left, project.tree()]).toEqual([[], tree]);
  }
}

/** A repository made since stays, and so keeps a file or link from taking its folder's place. */
function repositoriesAt({ root }, path) {
  const isFolder = fs.lstatSync(join(root, path), { throwIfNoEntry: false })?.isDirectory();
  return isFolder ? fs.globSync("**/.git", { cwd: join(root, path) }) : [];
}

const isAtOrBelow = (path, folder) => `${path}/`.startsWith(`${folder}/`);
const differing = (one, other) => Object.keys({ ...one, ...other }).filter((path) => one[path] !== other[path]);

test("whatever was done and wherever a fault struck, every byte comes back", { timeout: RUNS * 20_000 }, async () => {
  const template = new SnapshotProject(TEMPLATE.files);
  onTestFinished(() => template.remove());
  template.sh(TEMPLATE.script);
  const commits = template.sh(COMMITS);
  const steps = fc.array(step, { minLength: 2, maxLength: 5 });
  const property = fc.asyncProperty(actions, steps, fc.nat(9), async (first, rest, chosen) => {
    const project = new SnapshotProject();
    try {
      fs.cpSync(template.root, project.root, { recursive: true, verbatimSymlinks: true });
      const sequence = new Sequence(project);
      await sequence.turn({ actions: first });
      for (const one of rest) await sequence[one.kind](one);
      const [start, ...later] = sequence.states;
      if (later.length > 0) await sequence.comeBackTo(later[chosen % later.length]);
      await sequence.comeBackTo(start);
      expect(project.sh(COMMITS)).toBe(commits);
      expect(fs.readdirSync(project.root).filter((name) => name.startsWith(".pi-rig"))).toEqual([]);
    } finally {
      project.remove();
    }
  });
  await fc.assert(property, { seed: SEED, numRuns: RUNS, endOnFailure: true });
});
