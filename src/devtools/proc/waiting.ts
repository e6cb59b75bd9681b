import { connect } from "node:net";
import { clip } from "../../kit/output/text.ts";
import type { ManagedProcess } from "./managed.ts";
import { lineFilter } from "./pattern.ts";

export interface Wait {
  seconds: number;
  /** A pattern, or `exit`. With neither this nor a port, any new output ends the wait. */
  until?: string;
  port?: number;
  /** The first line that counts as new. */
  from: number;
}

const POLL_MS = 100;

/** Waits, and says in a few words what ended the wait. */
export async function waitFor(managed: ManagedProcess, wait: Wait, signal?: AbortSignal): Promise<string> {
  const { seconds, until, port } = wait;
  const filter = until !== undefined && until !== "exit" ? lineFilter(until) : undefined;
  const wanted = [filter && `a line matching ${until}`, port && `port ${port}`].filter(Boolean).join(" or ");
  const { promise, resolve, reject } = Promise.withResolvers<string>();
  let scanned = wait.from;
  // On every chunk, because a flood can push a line out of the log between two polls.
  const scan = (): void => {
    const { log } = managed;
    if (!filter) {
      if (!until && !port && log.end > scanned) resolve("new output");
      return;
    }
    try {
      const [match] = filter([...log.read(scanned), ...log.unfinished()]);
      scanned = log.end;
      if (match) resolve(`matched: ${clip(match.text, 200)}`);
    } catch (error) {
      managed.off("output", scan);
      reject(error);
    }
  };
  const onOutput = filter || until || port ? scan : (): void => resolve("new output");
  const onEnd = (): void => {
    scan();
    resolve(wanted ? `it ended without ${wanted}` : "it ended");
  };
  const onAbort = (): void => reject(new Error(`The wait was cancelled. ${managed.name} was left running.`));
  const timer = setTimeout(
    resolve,
    seconds * 1000,
    `timed out after ${seconds} s without ${wanted || until || "output"}`,
  );
  const probe = async (): Promise<void> => {
    if (port && (await isListening(port))) resolve(`port ${port} is open`);
  };
  const poll = port ? setInterval(probe, POLL_MS) : undefined;
  managed.on("output", onOutput).on("end", onEnd);
  signal?.addEventListener("abort", onAbort);
  if (managed.isRunning) scan();
  else onEnd();
  try {
    return await promise;
  } finally {
    clearTimeout(timer);
    clearInterval(poll);
    managed.off("output", onOutput).off("end", onEnd);
    signal?.removeEventListener("abort", onAbort);
  }
}

export function isListening(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect({ host: "localhost", port, autoSelectFamily: true, timeout: 1000 });
    const finish = (isOpen: boolean) => (): void => {
      socket.destroy();
      resolve(isOpen);
    };
    socket.on("connect", finish(true)).on("error", finish(false)).on("timeout", finish(false));
  });
}
