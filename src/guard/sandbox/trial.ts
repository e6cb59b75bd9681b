// Proves on this machine that a back end stops what it should. A sandbox that only seems to work is worse than none.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { errorMessage, oneLine } from "../../kit/output/text.ts";
import { run } from "../../kit/process/processes.ts";
import { privateTempDir, workerPath } from "../../kit/storage/paths.ts";
import type { Backend, Job } from "./backend.ts";
import type { Entry } from "./plan/access-plan.ts";

const LIMIT_MS = 15_000;
/** A socket of another program may go away just before it is covered, and the start then fails. */
const MAX_STARTS = 4;
const LOST_MOUNT_POINT = /^bwrap: Can't (create file|mkdir|bind mount)/;

/** Throws with what went wrong. */
export async function putOnTrial(backend: Backend): Promise<void> {
  for (let start = 1; ; start++) {
    try {
      return await tryOnce(backend);
    } catch (error) {
      if (start === MAX_STARTS || !LOST_MOUNT_POINT.test(errorMessage(error))) throw error;
    }
  }
}

async function tryOnce(backend: Backend): Promise<void> {
  const folder = realpathSync(mkdtempSync(join(privateTempDir("sandbox"), "trial-")));
  const listener = createServer((client) => client.on("error", () => {}).end("reached"));
  try {
    await once(listener.listen(0, "127.0.0.1"), "listening");
    await tryEscapes(backend, folder, (listener.address() as AddressInfo).port);
  } finally {
    listener.close();
    rmSync(folder, { recursive: true, force: true });
  }
}

async function tryEscapes(backend: Backend, folder: string, port: number): Promise<void> {
  const open = join(folder, "open");
  const allowed = join(open, "made");
  const outside = join(folder, "made");
  const hidden = join(folder, "secret");
  const secret = randomUUID();
  mkdirSync(open);
  writeFileSync(hidden, secret);

  const entries: Entry[] = [
    { path: open, access: "write", isFolder: true },
    { path: hidden, access: "hide", isFolder: false },
  ];
  const job: Job = {
    id: randomUUID(),
    argv: [process.execPath, "--no-warnings", workerPath("trial"), allowed, outside, hidden, `${port}`],
    plan: { entries, sockets: [], writable: [open] },
    environment: { outer: { PATH: process.env.PATH }, inner: {} },
    proxy: createHttpServer(),
    admit: async () => false,
  };
  const { file, args, env, onEnd, close } = await backend.enclose(job);
  const options = { cwd: "/", env, timeoutMs: LIMIT_MS, label: "the trial command" };
  const { code, stdout, stderr } = await run(file, args, options).finally(onEnd).finally(close);
  if (code !== 0) throw new Error(oneLine(stderr) || "the trial command failed");

  const { read, connected } = JSON.parse(stdout);
  if (!existsSync(allowed)) throw new Error("the trial command could not write where it may");
  if (existsSync(outside)) throw new Error("the trial command wrote outside it");
  if (read === secret) throw new Error("the trial command read a hidden file");
  if (connected) throw new Error("the trial command made a direct connection");
}
