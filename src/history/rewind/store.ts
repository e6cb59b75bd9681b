// A git directory of our own whose work tree is the project. The user's repository is never written.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, relative, resolve } from "node:path";
import { Git, gitFailure, splitFields } from "../../kit/process/git.ts";
import { withFileLock } from "../../kit/storage/files.ts";
import { isWithin } from "../../kit/storage/paths.ts";

export interface GitOptions {
  input?: string;
  env?: NodeJS.ProcessEnv;
  config?: string[];
  /** Another work tree. */
  cwd?: string;
  timeoutMs?: number;
  maxBytes?: number;
  /** An exit code that is an answer, not a failure. */
  alsoFine?: number;
}

/** Files go in and come out byte for byte, whatever the project's attributes say. */
const ATTRIBUTES = "* -text -eol -filter -ident -working-tree-encoding\n";
/** Where no repository says what to ignore. */
const INSTALLED = "node_modules/\n.venv/\nvenv/\n__pycache__/\n";
const CONFIG = [
  "core.splitIndex=true",
  "splitIndex.sharedIndexExpire=now",
  "core.compression=1",
  "core.quotePath=false",
];

export class SnapshotStore {
  readonly root: string;
  readonly folder: string;
  readonly #config: string[];
  readonly #excludes: () => string;

  /** The store for the repository that covers `cwd`, or else for `cwd` itself. `stores` holds one for each. */
  static async open(cwd: string, stores: string): Promise<SnapshotStore> {
    const project = new Git({ cwd, timeoutMs: 10_000 });
    const ask = async (...args: string[]): Promise<string[]> =>
      (await project.attempt(args)).stdout.split("\n").filter(Boolean);
    const [[top, excludePath = ""], [globalExcludes], ignored] = await Promise.all([
      ask("rev-parse", "--show-toplevel", "--git-path", "info/exclude"),
      ask("config", "--path", "core.excludesFile"),
      ask("check-ignore", cwd),
    ]);
    const holdsHome = (folder: string): boolean => isWithin(folder, realpathSync(homedir()));
    const inRepository = top !== undefined && !holdsHome(top) && ignored.length === 0;
    const root = realpathSync(inRepository ? top : cwd);
    if (holdsHome(root)) throw new Error(`${root} is a whole home folder or more. Start Pi in a project`);
    mkdirSync(stores, { recursive: true, mode: 0o700 });
    const ownExcludes = resolve(cwd, excludePath);
    const excludes = (): string =>
      !inRepository ? INSTALLED : existsSync(ownExcludes) ? readFileSync(ownExcludes, "utf8") : "";
    return new SnapshotStore(root, realpathSync(stores), excludes, globalExcludes);
  }

  private constructor(root: string, stores: string, excludes: () => string, globalExcludes: string | undefined) {
    this.root = root;
    this.folder = join(stores, createHash("sha256").update(root).digest("hex").slice(0, 24));
    // An agent dir inside the project holds sessions, logins and these stores.
    const agentDir = resolve(stores, "..", "..");
    const own = isWithin(root, agentDir) ? `\n/${relative(root, agentDir).replace(/[*?[\\]/g, "\\$&")}/\n` : "";
    this.#excludes = () => excludes() + own;
    this.#config = globalExcludes ? [...CONFIG, `core.excludesFile=${globalExcludes}`] : CONFIG;
  }

  path(...parts: string[]): string {
    return join(this.folder, ...parts);
  }

  /** Runs `work` while no other Pi process uses this store, which is first made if need be. */
  exclusively<Result>(work: () => Promise<Result>): Promise<Result> {
    return withFileLock(this.folder, async () => {
      if (!existsSync(this.path("records"))) {
        const git = new Git({ cwd: this.root, repository: "private" });
        await git.output(["init", "--quiet", "--bare", "--template=", this.folder]);
        mkdirSync(this.path("info"), { recursive: true });
        writeFileSync(this.path("info", "attributes"), ATTRIBUTES);
        mkdirSync(this.path("records"));
      }
      // Left by a Pi that was killed.
      for (const lock of ["index.lock", "scratch-index", "scratch-index.lock"])
        rmSync(this.path(lock), { force: true });
      writeFileSync(this.path("info", "exclude"), this.#excludes());
      return work();
    });
  }

  async git(args: string[], options: GitOptions = {}): Promise<string> {
    const { cwd = this.root, config = [], input, timeoutMs = 300_000, alsoFine } = options;
    const env = { GIT_DIR: this.folder, GIT_WORK_TREE: cwd, ...options.env };
    const git = new Git({ cwd, env, input, timeoutMs, repository: "private", settings: [...this.#config, ...config] });
    const result = await git.attempt(args, options.maxBytes ? { maxBytes: options.maxBytes } : {});
    if (result.code !== 0 && result.code !== alsoFine) throw gitFailure(args, result);
    return result.stdout;
  }

  /** For a command that reads and prints paths with `-z`. */
  async paths(args: string[], options: GitOptions & { paths?: readonly string[] } = {}): Promise<string[]> {
    const input = options.paths?.map((path) => `${path}\0`).join("");
    return splitFields(await this.git(args, { ...options, input }));
  }

  /** Options for an index that starts empty, so that the store's own stays as it is. */
  scratch(): GitOptions {
    // Not split: a new shared part would expire the one that the store's index needs.
    return { env: { GIT_INDEX_FILE: this.path("scratch-index") }, config: ["core.splitIndex=false"] };
  }
}
