import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { call, startPi } from "../../../test/harness/index.ts";
import { isReadOnly, sqlEffects } from "./statements.ts";

const SETUP = "CREATE TABLE t(a); CREATE INDEX i ON t(a); INSERT INTO t VALUES (1), (2), (3)";

async function startWithDatabase() {
  const started = await startPi({ args: ["--perm", "yolo"] });
  const sql = (text, more = {}) => started.pi.useTool("sqlite", { database: "my data.db", sql: text, ...more });
  expect((await sql(SETUP, { create: true })).text).toContain("INSERT: 3 rows changed");
  return { ...started, sql };
}

test.each([
  ["select ';drop table t' -- ; delete", true],
  ["\ufeffSELECT 1;\r\n/* update */ VALUES (1);;", true],
  ["WITH x AS (SELECT replace(a, 'b', 'c') FROM t) SELECT * FROM x", true],
  ["PRAGMA main.table_info(t); pragma user_version", true],
  ["select 1; delete from t", false],
  ["WITH x AS (SELECT 1) REPLACE INTO t SELECT * FROM x", false],
  ["PRAGMA user_version(3)", false],
  ["PRAGMA optimize", false],
  ["VACUUM INTO 'copy.db'", false],
  ["ATTACH 'other.db' AS o", false],
])("%j is a read: %s", (sql, expected) => expect(isReadOnly(sql)).toBe(expected));

test("ATTACH and VACUUM INTO name their file to the guard, or are unknown", () => {
  expect(sqlEffects({ sql: "ATTACH DATABASE '/x/it''s.db' AS o" })).toContainEqual({
    kind: "write",
    path: "/x/it's.db",
  });
  expect(sqlEffects({ sql: "vacuum main into '../b.db'" })).toContainEqual({ kind: "write", path: "../b.db" });
  expect(sqlEffects({ sql: "ATTACH '/x' || '/b.db' AS o" })).toMatchObject([{ kind: "unknown" }]);
  expect(sqlEffects({ sql: "VACUUM INTO ?" })).toMatchObject([{ kind: "unknown" }]);
});

test("values come back exactly, rows are capped, and nothing reaches the terminal", async () => {
  const { pi, sql } = await startWithDatabase();
  const values = await sql("SELECT 9223372036854775807 AS n, x'00ff' AS n, NULL, 2.0, 'NULL', typeof(?), ?", {
    params: [5, "it's"],
  });
  expect(values.text).toContain(`["n","n",`);
  expect(values.text).toContain(`[9223372036854775807,x'00ff',null,2.0,"NULL","integer","it's"]`);
  expect((await sql("SELECT ?2; SELECT ?1, ?2", { params: [1, null] })).text).toMatch(/\[null\].*\[1,null\]/s);
  const endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n";
  expect((await sql(endless, { limit: 2 })).text).toContain("[2]\nOnly the first 2 rows");
  const trigger = "CREATE TRIGGER g AFTER INSERT ON t BEGIN DELETE FROM t WHERE a = 1; END; INSERT INTO t VALUES (4)";
  expect((await sql(`${trigger}; SELECT sum(a) FROM t`)).text).toContain("[9]");
  expect((await pi.useTool("sqlite", { memory: true, sql: `${SETUP}; SELECT count(*) FROM t` })).text).toContain("[3]");
  expect((await pi.useTool("sqlite", { database: ":memory:", sql: "SELECT 7" })).text).toContain("[7]");
  expect(pi.stderr).toBe("");
});

test("errors say what happened, and a mistyped path creates no file", async () => {
  const { home, sql } = await startWithDatabase();
  home.write("text.db", "not a database, but long enough to have a header ".repeat(4));
  for (const [text, more, message] of [
    [SETUP, { database: "typo.db" }, "create: true"],
    ["SELECT * FROM t", { database: "text.db" }, "not a database"],
    ["SELECT 1", { memory: true }, "Give either"],
    ["SELECT ?", {}, "takes 1 parameter, but 0 came"],
    ["BEGIN; DELETE FROM t; SELEC", {}, "rolled back"],
  ]) {
    expect(await sql(text, more)).toMatchObject({ isError: true, text: expect.stringContaining(message) });
  }
  expect((await sql("SELECT count(*) FROM t")).text).toContain("[3]");
  expect(readdirSync(home.project).sort()).toEqual(["my data.db", "text.db"]);
});

test("in plan mode a read passes, and nothing that writes does", async () => {
  const { pi, home, sql } = await startWithDatabase();
  const before = readFileSync(home.path("my data.db"));
  await pi.command("/perm plan");
  expect((await sql("SELECT max(a) FROM t")).text).toContain("(read-only)");
  for (const text of ["DELETE FROM t", "VACUUM INTO 'copy.db'", "ATTACH 'new.db' AS n"])
    expect((await sql(text)).text).toContain("Refused");
  // This passes for a read, so it is SQLite that keeps it from writing.
  await sql("SELECT * FROM pragma_optimize(0x10002)");
  expect(readFileSync(home.path("my data.db"))).toEqual(before);
  expect(readdirSync(home.project)).toEqual(["my data.db"]);
});

test("an endless query times out or is cancelled, while Pi goes on answering", async () => {
  const { pi, model } = await startPi();
  const sql = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n";
  expect((await pi.useTool("sqlite", { memory: true, sql, timeoutSec: 0.5 })).text).toContain("raise timeoutSec");
  const from = pi.events.length;
  model.script(call("use_tool", { tool: "sqlite", args: { memory: true, sql, timeoutSec: 600 } }));
  await pi.send({ type: "prompt", message: "Go" });
  await pi.waitFor("tool_execution_start", from);
  await pi.send({ type: "abort" });
  expect((await pi.useTool("sqlite", { memory: true, sql: "SELECT 7" })).text).toContain("[7]");
});
