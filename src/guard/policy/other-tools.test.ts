// What a read-only tool of another package may be handed.
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { Home } from "../../../test/harness/home.ts";
import { effectsOf } from "../../kit/owners/tool-effects.ts";
import { situationIn } from "../fixtures/tree.ts";
import { decide } from "./decide.ts";

let home: Home;
beforeAll(async () => {
  const files = { "secrets/a.txt": "hunter2", ".env": "K=hunter2", "open.txt": "ok", "src/a.ts": "hunter" };
  home = await Home.create({ files });
  vi.stubEnv("HOME", home.home);
  vi.stubEnv("PI_CODING_AGENT_DIR", home.agentDir);
});
afterAll(() => home.dispose());

const pi = { getAllTools: () => [{ name: "ro", annotations: { readOnlyHint: true, openWorldHint: false } }] };
const guard = { deny: ["path:secrets/*", "command:git push *"] };

test.each([
  ["deny", { command: "git", args: ["push", "origin"] }],
  ["deny", { command: ["git", "push", "origin"] }],
  ["deny", { command: "tar c secrets" }],
  ["deny", { command: "tar c *" }],
  ["deny", { command: "notinstalled secrets/a.txt" }],
  ["deny", { glob: "secrets/*" }],
  ["ask", { command: "cat", args: [".env"] }],
  ["ask", { command: "notinstalled .env" }],
  ["ask", { pattern: "**/.env" }],
  ["ask", { path: ".env*" }],
  ["ask", { path: "sec*/a.txt" }],
  ["ask", { files: "open.txt,.env" }],
  ["ask", { files: "open.txt\n.env" }],
  ["ask", { files: { ".env": true } }],
  ["ask", { path: ".", pattern: "hunter" }],
  ["ask", { query: ".env" }],
  ["allow", { path: ".", pattern: "useState" }],
  ["allow", { path: ".", pattern: "hunter", glob: "*.ts" }],
  ["allow", { path: "src", pattern: "hunter" }],
  ["allow", { path: "/", query: "hunter" }],
  ["allow", { pattern: "**/*.ts" }],
  ["allow", { query: "hunter" }],
  ["allow", { query: "secrets" }],
  ["allow", { path: "." }],
  ["allow", { command: "git", args: ["log"] }],
  ["allow", { command: "SELECT * FROM t WHERE (a > 1" }],
  ["allow", { command: "SELECT * FROM secrets" }],
  ["allow", { profile: "id_rsa" }],
])("the answer is %s for %j", (expected, input) => {
  const effects = effectsOf("ro", input, home.project, new Map(), pi);
  expect(decide(effects, situationIn(home, "smart", { guard, tool: "ro" })).action).toBe(expected);
});
