import { type LargeOutput, takeFromWorker } from "./large-output.ts";
import { present } from "./output.ts";
import { serveJobs } from "./serve-jobs.ts";

serveJobs(async (output: LargeOutput) => present({ ...output, body: await takeFromWorker(output.body) }));
