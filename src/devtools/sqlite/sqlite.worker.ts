import { DatabaseSync, type SQLInputValue, type SQLOutputValue, type StatementSync } from "node:sqlite";
import { errorMessage, plural } from "../../kit/output/text.ts";
import { serveJobs } from "../../kit/process/serve-jobs.ts";
import { tokensOf } from "./statements.ts";

type Scalar = string | number | boolean | null;

export interface SqliteJob {
  path: string;
  /** What ATTACH and VACUUM INTO resolve a relative name against. */
  cwd: string;
  sql: string;
  params: Scalar[];
  limit: number;
  readOnly: boolean;
}

const MAX_TEXT_CHARS = 10_000;
const MAX_BLOB_BYTES = 256;
const MAX_OUTPUT_CHARS = 2_000_000;
const BLANK = /(?:[\s;]+|--[^\n]*|\/\*.*?(?:\*\/|$))*/sy;

serveJobs(async (job: SqliteJob): Promise<string> => {
  process.chdir(job.cwd);
  const database = new DatabaseSync(job.path, { readOnly: job.readOnly, timeout: 3000 });
  try {
    // A read-only connection would still let VACUUM INTO create a file.
    if (job.readOnly) database.exec("PRAGMA query_only = ON");
    return runAll(database, job);
  } finally {
    database.close();
  }
});

function runAll(database: DatabaseSync, { sql, params, limit, readOnly }: SqliteJob): string {
  const values = params.map(bindable);
  const needed = countPlaceholders(tokensOf(sql));
  if (needed !== values.length)
    throw new Error(`The SQL takes ${plural(needed, "parameter")}, but ${values.length} came.`);
  const unused = [...values];
  const results: string[] = [];
  let room = MAX_OUTPUT_CHARS;
  for (let at = skipBlank(sql, 0); at < sql.length; ) {
    try {
      // SQLite finds the statement's end, so a trigger's body stays whole.
      const statement = database.prepare(sql.slice(at));
      at = skipBlank(sql, at + statement.sourceSQL.length);
      const result = runOne(statement, values, unused, limit, room);
      room -= result.length;
      results.push(result);
    } catch (error) {
      const earlier = database.isTransaction
        ? "The open transaction was rolled back."
        : "The earlier ones stay applied.";
      const note = readOnly || results.length === 0 ? "" : ` ${earlier}`;
      throw new Error(`Statement ${results.length + 1} failed: ${errorMessage(error)}.${note}`);
    }
  }
  if (results.length === 0) throw new Error("The SQL holds no statement.");
  if (database.isTransaction) results.push("The transaction had no COMMIT, so it was rolled back.");
  return results.join("\n\n");
}

function runOne(
  statement: StatementSync,
  values: SQLInputValue[],
  unused: SQLInputValue[],
  limit: number,
  room: number,
): string {
  const tokens = tokensOf(statement.sourceSQL);
  const numbered = Object.fromEntries(
    tokens.filter((token) => /^\?\d/.test(token)).map((token) => [token, values[Number(token.slice(1)) - 1] ?? null]),
  );
  const plain = unused.splice(0, tokens.filter((token) => token === "?").length);
  statement.setReadBigInts(true);
  const columns = statement.columns().map(({ name }) => name);
  if (columns.length === 0) {
    const { changes } = statement.run(numbered, ...plain);
    const verb = tokens[0]?.toUpperCase() ?? "";
    return /^(INSERT|UPDATE|DELETE|REPLACE|WITH)$/.test(verb)
      ? `${verb}: ${plural(Number(changes), "row")} changed`
      : `${verb}: done`;
  }

  // As arrays, so that two columns of one name both survive.
  statement.setReturnArrays(true);
  const lines = [`Columns: ${JSON.stringify(columns)}`];
  for (const row of statement.iterate(numbered, ...plain)) {
    const count = lines.length - 1;
    if (count >= limit || room < 0)
      return [...lines, `Only the first ${plural(count, "row")}; there are more. Page with LIMIT and OFFSET.`].join(
        "\n",
      );
    const line = `[${Object.values(row).map(show).join(",")}]`;
    room -= line.length;
    lines.push(line);
  }
  return [...lines, plural(lines.length - 1, "row")].join("\n");
}

function skipBlank(sql: string, from: number): number {
  BLANK.lastIndex = from;
  return from + (BLANK.exec(sql)?.[0].length ?? 0);
}

function countPlaceholders(tokens: string[]): number {
  if (tokens.some((token) => /^[:@#$]/.test(token)))
    throw new Error("Named parameters cannot be bound. Use ? or ?1, ?2.");
  const placeholders = tokens.filter((token) => token.startsWith("?"));
  const highest = placeholders.reduce((most, token) => Math.max(most, Number(token.slice(1))), 0);
  if (highest > 0 && placeholders.includes("?")) throw new Error("Use either ? or ?1, ?2, not both.");
  return highest || placeholders.length;
}

/** A JavaScript number would be stored as REAL. */
function bindable(value: Scalar): SQLInputValue {
  return typeof value === "boolean" || Number.isSafeInteger(value) ? BigInt(value ?? 0) : value;
}

function show(value: SQLOutputValue): string {
  if (typeof value === "number") return /^-?\d+$/.test(`${value}`) ? `${value}.0` : `${value}`;
  if (value === null || typeof value === "bigint") return `${value}`;
  if (typeof value === "string") {
    const cut = value.length > MAX_TEXT_CHARS ? `… (${plural(value.length, "character")} in all)` : "";
    return JSON.stringify(value.slice(0, MAX_TEXT_CHARS)) + cut;
  }
  const cut = value.length > MAX_BLOB_BYTES ? `… (${plural(value.length, "byte")} in all)` : "";
  return `x'${Buffer.from(value.subarray(0, MAX_BLOB_BYTES)).toString("hex")}'${cut}`;
}
