import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { clip, oneLine } from "../../../kit/output/text.ts";
import { killGroup, spawnGroup } from "../../../kit/process/processes.ts";
import { privateTempDir } from "../../../kit/storage/paths.ts";

const TIMEOUT_SECONDS = 90;
const FLAGS = [
  "--headless",
  "--remote-debugging-pipe",
  "--no-first-run",
  "--disable-extensions",
  "--disable-gpu",
  "--disable-dev-shm-usage",
  "--hide-scrollbars",
  "--password-store=basic",
  "--use-mock-keychain",
  // No name or address resolves, so neither the page nor Chromium itself reaches the network.
  "--host-resolver-rules=MAP * ~NOTFOUND",
  "--no-proxy-server",
  "--disable-background-networking",
  "--disable-component-update",
];

/** Calls a method of the DevTools protocol. */
export type Send = <Result>(method: string, params?: object) => Promise<Result>;

interface Reply {
  id?: number;
  result?: unknown;
  error?: { message: string };
}

/** Runs `work` on a blank page of a new Chromium with an empty profile. It listens on no port. */
export async function withBlankPage<Result>(
  program: string,
  outer: AbortSignal | undefined,
  work: (send: Send) => Promise<Result>,
): Promise<Result> {
  outer?.throwIfAborted();
  const profile = await mkdtemp(join(privateTempDir("chromium"), "profile-"));
  // Chromium refuses to start its sandbox as root.
  const asRoot = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  const child = spawnGroup(program, [...FLAGS, ...asRoot, `--user-data-dir=${profile}`, "about:blank"], {
    cwd: profile,
    stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"],
  });
  let said = "";
  child.stderr?.on("data", (chunk: Buffer) => (said = `${said}${chunk}`.slice(-2000)));
  const signal = AbortSignal.any([AbortSignal.timeout(TIMEOUT_SECONDS * 1000), ...(outer ? [outer] : [])]);
  const ended = once(child, "close", { signal }).then(
    () => {
      const why = /.*(FATAL|ERROR).*/.exec(said)?.[0] ?? said;
      throw new Error(
        `${program} stopped before the page was done: ${clip(oneLine(why), 400) || "it gave no reason"}.`,
      );
    },
    (error: unknown) => {
      outer?.throwIfAborted();
      throw signal.aborted
        ? new Error(`${program} did not finish within ${TIMEOUT_SECONDS} s. Preview a part.`)
        : error;
    },
  );
  const call = connect(child.stdio[3] as Writable, child.stdio[4] as Readable);
  async function onPage(): Promise<Result> {
    const { targetId } = await call<{ targetId: string }>("Target.createTarget", { url: "about:blank" });
    const { sessionId } = await call<{ sessionId: string }>("Target.attachToTarget", { targetId, flatten: true });
    return work((method, params) => call(method, params, sessionId));
  }
  try {
    const result = await Promise.race([onPage(), ended]);
    // Killed outright, it would leave its lock folder in the temporary directory.
    await Promise.race([call("Browser.close").then(() => sleep(2000, undefined, { ref: false })), ended]).catch(
      () => {},
    );
    return result;
  } finally {
    killGroup(child);
    await rm(profile, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** Each message is JSON, ended by a zero byte. */
function connect(input: Writable, output: Readable) {
  const waiting = new Map<number | undefined, (reply: Reply) => void>();
  let partial = "";
  // A broken pipe means that Chromium has ended, which is reported with its own words.
  for (const pipe of [input, output]) pipe.on("error", () => {});
  output.setEncoding("utf8").on("data", (chunk: string) => {
    const messages = chunk.split("\0");
    messages[0] = partial + messages[0];
    partial = messages.pop() ?? "";
    for (const reply of messages.map((message): Reply => JSON.parse(message))) waiting.get(reply.id)?.(reply);
  });
  return <Result>(method: string, params: object = {}, sessionId?: string): Promise<Result> =>
    new Promise((resolve, reject) => {
      const id = waiting.size + 1;
      waiting.set(id, ({ result, error }) =>
        error ? reject(new Error(`Chromium failed at ${method}: ${error.message}.`)) : resolve(result as Result),
      );
      input.write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    });
}
