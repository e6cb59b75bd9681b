import { statSync } from "node:fs";
import { clip, errorMessage, oneLine, plainText, plural } from "../../kit/output/text.ts";
import type { Finding } from "../../kit/owners/checks.ts";
import { run } from "../../kit/process/processes.ts";
import { resolvePath } from "../../kit/storage/resolve-path.ts";
import type { GustSettings } from "./index.ts";
import { readSnapshot, readThread, readThreads, type Snapshot, type Thread } from "./threads.ts";

const TIMEOUT_MS = 30_000;
/** The longest that a timer can wait. */
const FOREVER_MS = 2 ** 31 - 1;
const MAX_OUTPUT_BYTES = 64 * 2 ** 20;
const MAX_REPLY_CHARS = 8000;
const REMEDIES = {
  comments_disabled: "Start Gust with --optin comments.",
  comment_not_found: "The thread is gone; refresh the list.",
  invalid_comment_state: "The thread's state does not allow that; refresh the list.",
};

/** Gust did not know the command: it is an older build. */
export class UsageError extends Error {}

/** `gust ctl`, for the Gust that runs in one folder. */
export class GustClient {
  readonly folder: string;
  readonly #settings: GustSettings;
  readonly #socket: string | undefined;

  /** A `folder` that is given names the instance, whatever the variables say. */
  constructor(settings: GustSettings, cwd: string, folder?: string) {
    this.folder = resolvePath(folder || process.env.GUST_CWD || ".", cwd);
    this.#settings = settings;
    this.#socket = folder ? undefined : process.env.GUST_SOCKET;
  }

  async list(signal?: AbortSignal): Promise<Thread[]> {
    return readThreads(await this.ctl(["comments", "--filter", "all"], signal));
  }

  /** Waits until a thread has changed after `cursor`. */
  async watch(cursor: string, signal: AbortSignal): Promise<Snapshot> {
    return readSnapshot(await this.ctl(["comments", "watch", "--since", cursor], signal, FOREVER_MS));
  }

  async mark(id: string, state: "seen" | "done"): Promise<Thread> {
    return readThread(await this.ctl(["comments", state, id]));
  }

  /** `review` is an agent's reply that also hands the thread back to the human. */
  async post(id: string, text: string, as: "human" | "agent" | "review"): Promise<Thread> {
    // The space keeps a list's dash from being read as an option.
    const argument = clip(plainText(text).trim(), MAX_REPLY_CHARS).replace(/^-/, " -");
    const verb = as === "review" ? "review" : "reply";
    return readThread(await this.ctl(["comments", verb, id, argument, ...(as === "human" ? ["--human"] : [])]));
  }

  async ctl(args: string[], signal?: AbortSignal, timeoutMs: number = TIMEOUT_MS): Promise<string> {
    const { GUST_CMD } = process.env;
    const [program = "gust", ...leading] = GUST_CMD ? [GUST_CMD] : this.#settings.command;
    if (!statSync(this.folder, { throwIfNoEntry: false })?.isDirectory())
      throw new Error(`Gust's folder ${this.folder} does not exist.`);
    const line = [...leading, "ctl", ...(this.#socket ? ["-S", this.#socket] : []), ...args];
    const options = { cwd: this.folder, timeoutMs, signal, maxBytes: MAX_OUTPUT_BYTES };
    const { code, stdout, stderr } = await run(program, line, options);
    if (code === 0) return stdout;
    const said = clip(oneLine(stderr), 200).replace(/\.$/, "") || `gust ctl failed (${code ?? "killed"})`;
    if (code === 2) throw new UsageError(`${said}. Update Gust.`);
    const remedy = Object.entries(REMEDIES).find(([name]) => said.includes(name))?.[1];
    throw new Error(`${said}. ${remedy ?? `Is Gust running in ${this.folder}? GUST_CWD names another folder.`}`);
  }
}

export async function checkGust(settings: GustSettings, cwd: string, signal: AbortSignal): Promise<Finding> {
  try {
    const threads = await new GustClient(settings, cwd).list(signal);
    return { status: "PASS", evidence: `Gust listed ${plural(threads.length, "thread")}.` };
  } catch (error) {
    const remedy = "/gust needs Gust (github.com/dector/gust) running with --optin comments.";
    return { status: "WARN", evidence: errorMessage(error), remedy };
  }
}
