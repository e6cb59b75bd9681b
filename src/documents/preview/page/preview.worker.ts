import { serveJobs } from "../../../kit/process/serve-jobs.ts";
import { type PageJob, renderPage } from "./render.ts";

serveJobs(async (job: PageJob) => renderPage(job));
