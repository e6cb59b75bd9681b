// A git directory of our own whose work tree is the project. The user's repository is never written.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { devNull, homedir } from "node:os";
import { join, relative, resolve } from "node:path";
import { withFileLock } from "../../kit/files.ts";
import { isWithin } from "../../kit/paths.ts";
import { run } from "../../kit/processes.ts";
import { oneLine } from "../../kit/text.ts";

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

export class Store {
  readonly root: string;
  readonly folder: string;
  readonly #config: string[];
  readonly #excludes: () => string;

  /** The store for the repository that covers `cwd`, or else for `cwd` itself. `stores` holds one for each. */
  static async open(cwd: string, stores: string): Promise<Store> {
    const ask = async (...args: string[]): Promise<string[]> =>
      (await run("git", args, { cwd, timeoutMs: 10_000 })).stdout.split("\n").filter(Boolean);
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
    return new Store(root, realpathSync(stores), excludes, globalExcludes);
  }

  private constructor(root: string, stores: string, excludes: () => string, globalExcludes: string | undefined) {
    this.root = root;
    this.folder = join(stores, createHash("sha256").update(root).digest("hex").slice(0, 24));
    // An agent dir inside the project holds sessions, logins and these stores.
    const agentDir = resolve(stores, "..", "..");
    const own = isWithin(root, agentDir) ? `\n/${relative(root, agentDir).replace(/[*?[\\]/g, "\\$&")}/\n` : "";
    this.#excludes = () => excludes() + own;
    const config = globalExcludes ? [...CONFIG, `core.excludesFile=${globalExcludes}`] : CONFIG;
    this.#config = config.flatMap((setting) => ["-c", setting]);
  }

  path(...parts: string[]): string {
    return join(this.folder, ...parts);
  }

  /** Runs `work` while no other Pi process uses this store, which is first made if need be. */
  exclusively<Result>(work: () => Promise<Result>): Promise<Result> {
    return withFileLock(this.folder, async () => {
      if (!existsSync(this.path("records"))) {
        await run("git", ["init", "--quiet", "--bare", "--template=", this.folder], {
          env: plainEnv(),
          timeoutMs: 10_000,
        });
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
    const { cwd = this.root, config = [], input, timeoutMs = 300_000, maxBytes = 64 * 1024 * 1024, alsoFine } = options;
    const env = { ...plainEnv(), GIT_DIR: this.folder, GIT_WORK_TREE: cwd, ...options.env };
    const { code, stdout, stderr } = await run("git", [...this.#config, ...config, ...args], {
      cwd,
      env,
      input,
      timeoutMs,
      maxBytes,
    });
    if (code !== 0 && code !== alsoFine) throw new Error(`git ${args[0]} failed: ${oneLine(stderr).slice(-300)}`);
    return stdout;
  }

  /** For a command that reads and prints paths with `-z`. */
  async paths(args: string[], options: GitOptions & { paths?: readonly string[] } = {}): Promise<string[]> {
    const input = options.paths?.map((path) => `${path}\0`).join("");
    return (await this.git(args, { ...options, input })).split("\0").slice(0, -1);
  }

  /** Options for an index that starts empty, so that the store's own stays as it is. */
  scratch(): GitOptions {
    // Not split: a new shared part would expire the one that the store's index needs.
    return { env: { GIT_INDEX_FILE: this.path("scratch-index") }, config: ["-c", "core.splitIndex=false"] };
  }
}

/** Without the user's git settings, which may name programs to run. */
function plainEnv(): NodeJS.ProcessEnv {
  const { PATH, HOME, XDG_CONFIG_HOME } = process.env;
  return { PATH, HOME, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };
}
