// A throwaway project with a snapshot store, for tests that need no Pi.
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { type Choices, choose } from "../../src/history/snapshots/choice.ts";
import type { Limits } from "../../src/history/snapshots/placement.ts";
import { compareWithNow } from "../../src/history/snapshots/plan.ts";
import { type Restored, restore } from "../../src/history/snapshots/restore.ts";
import { Snapshotter } from "../../src/history/snapshots/snapshotter.ts";
import { SnapshotStore } from "../../src/history/snapshots/store.ts";

export const SMALL_LIMITS: Limits = {
  maxFiles: 100,
  maxFileMegabytes: 0.01,
  largeCopyMegabytes: 0,
  maxTotalMegabytes: 1,
};
/** Past {@link SMALL_LIMITS}, so a file with it is linked. */
export const LARGE = "x".repeat(20_000);

const GIT_ENV = {
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_AUTHOR_NAME: "Test",
  GIT_AUTHOR_EMAIL: "test@example.com",
  GIT_COMMITTER_NAME: "Test",
  GIT_COMMITTER_EMAIL: "test@example.com",
};

export class SnapshotProject {
  readonly base = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "rig-")));
  readonly root = join(this.base, "my pröject");
  readonly stores = join(this.base, "agent", "rig", "snapshots");
  readonly journals = join(this.base, "agent", "rig", "journals");
  /** The snapshot that undoes the latest rewind. */
  undo: string | undefined;
  #snapshotter: Snapshotter | undefined;
  readonly #limits: Limits;

  constructor(files: Record<string, string> = {}, limits: Limits = SMALL_LIMITS) {
    this.#limits = limits;
    fs.mkdirSync(this.root);
    for (const [path, text] of Object.entries(files)) this.write(path, text);
  }

  write(path: string, text: string): void {
    fs.mkdirSync(dirname(join(this.root, path)), { recursive: true });
    fs.writeFileSync(join(this.root, path), text);
  }

  /** Throws if the line fails. git looks for no repository above the project. */
  sh(line: string): string {
    const env = { PATH: process.env.PATH, GIT_CEILING_DIRECTORIES: this.base, ...GIT_ENV };
    return execFileSync("sh", ["-c", line], { cwd: this.root, env, encoding: "utf8", stdio: "pipe" });
  }

  async snapshotter(): Promise<Snapshotter> {
    this.#snapshotter ??= new Snapshotter(await SnapshotStore.open(this.root, this.stores), this.#limits);
    return this.#snapshotter;
  }

  async store(): Promise<SnapshotStore> {
    return (await this.snapshotter()).store;
  }

  /** Forgets what a running Pi would remember. */
  restart(): void {
    this.#snapshotter = undefined;
  }

  async snapshot(): Promise<string> {
    const snapshotter = await this.snapshotter();
    return snapshotter.store.exclusively(() => snapshotter.take());
  }

  /** `yours` are the paths that the user is known to have changed. */
  async goTo(id: string, choices: Partial<Choices> = {}, yours: string[] = []): Promise<Restored> {
    const snapshotter = await this.snapshotter();
    return snapshotter.store.exclusively(async () => {
      const difference = await compareWithNow(snapshotter, id);
      const authors = new Map(yours.map((path) => [path, "you" as const]));
      const chosen = choose(difference, authors, { keepsOthers: true, takesCommits: false, ...choices });
      const onCommit = (snapshot: string): void => {
        this.undo = snapshot;
      };
      const outcome = await restore(snapshotter, chosen, { journals: this.journals, cwd: this.root, onCommit });
      return { ...outcome, left: new Map([...difference.left, ...outcome.left]) };
    });
  }

  tree(): Record<string, string> {
    return describeTree(this.root);
  }

  remove(): void {
    fs.rmSync(this.base, { recursive: true, force: true });
  }
}

/** Each file's permissions and content, and each link's target. git's own folders are left out. */
export function describeTree(folder: string, prefix = ""): Record<string, string> {
  const entries = fs.readdirSync(folder).flatMap((name): [string, string][] => {
    const path = join(folder, name);
    const stats = fs.lstatSync(path);
    if (stats.isDirectory()) return name === ".git" ? [] : Object.entries(describeTree(path, `${prefix}${name}/`));
    if (stats.isSymbolicLink()) return [[prefix + name, `-> ${fs.readlinkSync(path)}`]];
    return [[prefix + name, `${(stats.mode & 0o777).toString(8)} ${fs.readFileSync(path)}`]];
  });
  return Object.fromEntries(entries);
}
