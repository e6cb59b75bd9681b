import { serveJobs } from "../process/serve-jobs.ts";
import { type LargeOutput, takeFromWorker } from "./large-output.ts";
import { present } from "./output.ts";

serveJobs(async (output: LargeOutput) => present({ ...output, body: await takeFromWorker(output.body) }));
