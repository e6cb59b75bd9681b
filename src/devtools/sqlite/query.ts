import { statSync } from "node:fs";
import { present, type TextResult } from "../../kit/output/output.ts";
import { ArgumentError } from "../../kit/owners/argument-error.ts";
import { JobFailure, runIsolated } from "../../kit/process/isolate.ts";
import { resolvePath } from "../../kit/storage/resolve-path.ts";
import type { SqliteCall } from "./index.ts";
import type { SqliteJob } from "./sqlite.worker.ts";
import { isReadOnly } from "./statements.ts";

export async function query(call: SqliteCall, cwd: string, signal?: AbortSignal): Promise<TextResult> {
  const { database, memory = false, sql, params = [], create, limit = 200, timeoutSec = 15 } = call;
  if (Boolean(database) === memory) throw new ArgumentError('Give either "database", a file, or memory: true.');
  const path = database ? resolvePath(database, cwd) : ":memory:";
  const stats = database ? statSync(path, { throwIfNoEntry: false }) : undefined;
  if (database && !stats && !create) throw new Error(`There is no file ${path}. Check the path, or pass create: true.`);
  if (stats && !stats.isFile()) throw new Error(`${path} is not a file. Name the database file itself.`);

  const job: SqliteJob = { path, cwd, sql, params, limit, readOnly: isReadOnly(sql) && !create };
  try {
    const body = await runIsolated<string>("sqlite", job, {
      timeoutMs: timeoutSec * 1000,
      signal,
      subject: "The query",
    });
    const headers = { Database: `${path}${job.readOnly ? " (read-only)" : ""}` };
    return await present({ headers, body, label: "sqlite", extension: "txt" });
  } catch (error) {
    if (!(error instanceof JobFailure)) throw error;
    const kept = job.readOnly ? "" : " Statements that had been committed stay applied.";
    throw new Error(`${error.message}${kept} Narrow it, or raise timeoutSec.`);
  }
}
