import { Git } from "../../kit/process/git.ts";
import { findProgram } from "../../kit/process/processes.ts";

const IN_BACKGROUND = { timeoutMs: 20_000, env: { LC_ALL: "C" }, withoutLfs: true };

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
  readonly #git: Git;

  /** Undefined outside a work tree, or without git. */
  static async open(cwd: string, signal?: AbortSignal): Promise<Repository | undefined> {
    if (!findProgram("git")) return undefined;
    const asked = new Git({ ...IN_BACKGROUND, cwd, signal });
    const place = await asked.attempt(["rev-parse", "--show-toplevel", "--show-prefix"]);
    if (place.code !== 0) return undefined;
    const [root = cwd, prefix = ""] = place.stdout.split("\n");
    return new Repository(root, prefix, signal);
  }

  private constructor(root: string, prefix: string, signal: AbortSignal | undefined) {
    this.root = root;
    this.prefix = prefix;
    this.#git = new Git({ ...IN_BACKGROUND, cwd: root, signal });
  }

  /** The answer to a question that git may refuse, such as a ref that is not there. */
  async ask(...args: string[]): Promise<string | undefined> {
    const { code, stdout } = await this.#git.attempt(args);
    return (code === 0 && stdout.trim()) || undefined;
  }

  read(...args: string[]): Promise<string> {
    return this.#git.output(args);
  }

  /** What is staged, unstaged or untracked, in the whole tree or below one folder. */
  async changes(folder = ""): Promise<Change[]> {
    const options = ["--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty"];
    const records = await this.#git.fields(["status", ...options, "--", `:(top,literal)${folder}`]);
    return records.map((record) => ({ code: record.slice(0, 2), path: record.slice(3) }));
  }
}
