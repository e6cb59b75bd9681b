import { findProgram, type RunResult, run } from "../../kit/processes.ts";
import { oneLine } from "../../kit/text.ts";

const LIMITS = { timeoutMs: 20_000, maxBytes: 64 * 1024 * 1024 };

export interface Change {
  /** Git's two status letters, such as ` M` or `??`. */
  code: string;
  /** From the repository's root. */
  path: string;
}

/** Git for background use: it writes nothing, fetches nothing and runs no program that the repository names. */
export class Repository {
  readonly root: string;
  /** The way from the root to the folder that was opened: empty, or ending in a slash. */
  readonly prefix: string;
  readonly #env: NodeJS.ProcessEnv;
  readonly #signal: AbortSignal | undefined;

  /** Undefined outside a work tree, or without git. */
  static async open(cwd: string, signal?: AbortSignal): Promise<Repository | undefined> {
    if (!findProgram("git")) return undefined;
    const options = { ...LIMITS, cwd, signal };
    const place = await run("git", ["rev-parse", "--show-toplevel", "--show-prefix"], options);
    if (place.code !== 0) return undefined;
    const [root = cwd, prefix = ""] = place.stdout.split("\n");
    const filters = await run("git", ["config", "-z", "--name-only", "--get-regexp", "^filter\\."], options);
    return new Repository(root, prefix, filters.stdout.split("\0").filter(Boolean), signal);
  }

  private constructor(root: string, prefix: string, filterKeys: string[], signal: AbortSignal | undefined) {
    this.root = root;
    this.prefix = prefix;
    this.#signal = signal;
    const overrides = [
      // `git diff` rewrites the index even without optional locks.
      ["diff.autoRefreshIndex", "false"],
      ["core.fsmonitor", "false"],
      // A filter is a program, and that of Git LFS writes under .git.
      ...filterKeys.map((key) => [key, ""]),
    ];
    const inherited = Number(process.env.GIT_CONFIG_COUNT ?? 0);
    this.#env = {
      ...process.env,
      LC_ALL: "C",
      GIT_OPTIONAL_LOCKS: "0",
      // A partial clone fetches the objects that it lacks; git before 2.44 needs the second.
      GIT_NO_LAZY_FETCH: "1",
      GIT_ALLOW_PROTOCOL: "none",
      GIT_CONFIG_COUNT: `${inherited + overrides.length}`,
    };
    for (const [index, [key, value]] of overrides.entries()) {
      this.#env[`GIT_CONFIG_KEY_${inherited + index}`] = key;
      this.#env[`GIT_CONFIG_VALUE_${inherited + index}`] = value;
    }
  }

  /** The answer to a question that git may refuse, such as a ref that is not there. */
  async ask(...args: string[]): Promise<string | undefined> {
    const { code, stdout } = await this.#run(args);
    return (code === 0 && stdout.trim()) || undefined;
  }

  async read(...args: string[]): Promise<string> {
    const { code, stdout, stderr } = await this.#run(args);
    if (code !== 0) throw new Error(`git ${args[0]} failed: ${oneLine(stderr)}`);
    return stdout;
  }

  /** What is staged, unstaged or untracked, in the whole tree or below one folder. */
  async changes(folder = ""): Promise<Change[]> {
    const options = ["--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty"];
    const records = await this.read("status", ...options, "--", `:(top,literal)${folder}`);
    return records
      .split("\0")
      .slice(0, -1)
      .map((record) => ({ code: record.slice(0, 2), path: record.slice(3) }));
  }

  #run(args: string[]): Promise<RunResult> {
    return run("git", args, { ...LIMITS, cwd: this.root, env: this.#env, signal: this.#signal });
  }
}
