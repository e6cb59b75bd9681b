import { writeSync } from "node:fs";
import { errorCode, errorMessage } from "../output/text.ts";
import type { JobReply } from "./isolate.ts";

/** The worker's half of `runIsolated`. */
export function serveJobs<Job, Result>(work: (job: Job) => Promise<Result>): void {
  const maxBytes = Number(process.argv[2]) * 2 ** 20;
  // V8 bounds its own heap, but not what native code allocates.
  setInterval(() => {
    if (process.memoryUsage.rss() < maxBytes) return;
    writeSync(2, "out of memory");
    process.kill(process.pid, "SIGKILL");
  }, 100).unref();
  process.on("message", async (job: Job) => {
    const reply: JobReply<Result> = await work(job).then(
      (result) => ({ result }),
      (error: unknown) => ({ error: errorMessage(error), code: errorCode(error) }),
    );
    process.send?.(reply);
  });
}
