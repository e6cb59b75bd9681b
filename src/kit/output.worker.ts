import { present } from "./output.ts";
import { serveJobs } from "./serve-jobs.ts";

serveJobs(present);
