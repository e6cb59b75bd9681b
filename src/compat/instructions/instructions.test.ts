import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { doing, obedient } from "../../../test/harness/children.ts";
import { call, RpcPi } from "../../../test/harness/index.ts";
import { makeSetUp, startSetUp, trust } from "../../../test/harness/set-up.ts";
import { occurrences, startTeam } from "../../../test/harness/team.ts";

const NESTED = {
  "api/AGENTS.md": "NESTED-API @notes.md",
  "api/notes.md": "NESTED-IMPORT",
  "api/server.ts": "serve()",
  "api/other.ts": "other()",
  ".claude/rules/sql.md": "---\npaths: db/**/*.sql, *.sql, app/(shop)/[id]/**\n---\nRULE-SQL",
};

test("home, project and local files come in order with their imports, each once", async () => {
  const { pi, model } = await startSetUp({
    settings: { compat: { claude: true, codex: true } },
    own: { ".claude/CLAUDE.md": "HOME-CLAUDE @~/style.md", "style.md": "HOME-STYLE", ".codex/AGENTS.md": "HOME-CODEX" },
    files: {
      "AGENTS.md": "ROOT-AGENTS",
      "CLAUDE.md":
        "\ufeff@AGENTS.md\r\nROOT-CLAUDE, see @docs/a.md.\r\n<!-- COMMENT -->\r\n`@docs/code.md` @types/node",
      "docs/a.md": "IMPORT-A @b.md",
      "docs/b.md": "IMPORT-B @a.md",
      "docs/code.md": "IN-CODE",
      "CLAUDE.local.md": "ROOT-LOCAL",
      ".claude/rules/deep/always.md": "RULE-ALWAYS",
      ...NESTED,
    },
  });
  await pi.prompt("Hello.");
  expect(model.requests[0].system.match(/\b(HOME|ROOT|IMPORT|RULE|NESTED|IN)-[A-Z]+|COMMENT/g)).toEqual([
    ...["HOME-CODEX", "HOME-CLAUDE", "HOME-STYLE", "ROOT-AGENTS", "ROOT-CLAUDE", "IMPORT-A", "IMPORT-B"],
    ...["ROOT-LOCAL", "RULE-ALWAYS"],
  ]);
  expect(pi.dialogs).toEqual([]);
});

test.for([
  ["read", { path: "api/server.ts" }, "NESTED-IMPORT"],
  ["bash", { command: "cat api/server.ts | wc -l" }, "NESTED-API"],
  ["write", { path: "db/new/one.sql", content: "select 1" }, "RULE-SQL"],
  ["write", { path: "app/(shop)/[id]/page.tsx", content: "" }, "RULE-SQL"],
  ["use_tool", { tool: "doc_to_md", args: { path: "api/notes.md" } }, "NESTED-API"],
])("%s brings the instructions of what it touches, once, and leaves the prefix alone", async ([tool, args, text]) => {
  const { pi, model } = await startSetUp({ files: NESTED });
  await pi.tool("write", { path: "deep/not-a-rule.sql", content: "" });
  expect(model.requests.at(-1).text).not.toMatch(/NESTED|RULE/);
  await pi.tool(tool, args);
  await pi.tool(tool, args);
  expect(occurrences(model.requests.at(-1).text, text)).toBe(1);
  expect(model.requests.at(-1).system).toBe(model.requests[0].system);
});

test("two calls of one reply bring a text once, and it comes back after compaction", async () => {
  const { pi, model } = await startSetUp({ files: NESTED, piSettings: { compaction: { keepRecentTokens: 1 } } });
  model.script({ calls: ["server", "other"].flatMap((name) => call("read", { path: `api/${name}.ts` }).calls) });
  await pi.prompt("Read.");
  expect(occurrences(model.requests.at(-1).text, "NESTED-API")).toBe(1);
  await pi.prompt("And on.");
  await pi.send({ type: "compact" });
  await pi.tool("read", { path: "api/server.ts" });
  const [before, after] = model.requests.slice(-2).map(({ text }) => text.match(/NESTED-\w+/g));
  expect([before, after]).toEqual([["NESTED-API", "NESTED-IMPORT"], before]);
});

test.for(["shared", "isolated"])("a %s child gets them too, whatever its parent has seen", async (workspace) => {
  const team = await startTeam(obedient, { files: { ...NESTED, "CLAUDE.md": "@top.md", "top.md": "ROOT-IMPORT" } });
  await team.home.exec("sh", ["-c", "git init -q && git add . && git commit -qm Start"]);
  await team.call("read", { path: "api/server.ts" });
  await team.call("task", { task: doing(["read", { path: "api/other.ts" }]), workspace, async: false });
  const last = team.requestsOf("general").at(-1);
  expect([occurrences(last.system, "ROOT-IMPORT"), occurrences(last.last, "NESTED-API")]).toEqual([1, 1]);
});

test("an import is no way to a secret, a denied file or, without trust, a file outside", async () => {
  const home = await makeSetUp({
    own: { "outside.md": "OUTSIDE-TEXT", ".ssh/id_rsa": "LEAK-KEY" },
    files: {
      "CLAUDE.md": "@.env @private/plan.md @~/outside.md @./missing.md",
      ".env": "KEY=LEAK-ENV",
      "private/plan.md": "LEAK-PLAN",
      ".claude/settings.json": '{"permissions": {"deny": ["Read(./private/**)"]}}',
    },
  });
  symlinkSync(`${home.home}/.ssh/id_rsa`, home.path("CLAUDE.local.md"));
  const pi = await RpcPi.start(home);
  await pi.prompt("Hello.");
  expect(home.model.requests[0].text).not.toMatch(/LEAK|OUTSIDE-TEXT/);
  const report = await pi.command("/rig compat");
  for (const told of ["holds credentials", "Read(./private/**)", "waits for /rig trust", "@./missing.md"]) {
    expect(report).toContain(told);
  }
  expect(await trust(pi)).toContain("outside.md");
  await pi.prompt("Again.");
  expect(home.model.requests.at(-1).text.match(/LEAK|OUTSIDE-TEXT/g)).toEqual(["OUTSIDE-TEXT"]);
});

test("with both set to false, only Pi's own file is sent", async () => {
  const settings = { compat: { claude: false, codex: false } };
  const { pi, model } = await startSetUp({ settings, files: { ...NESTED, "CLAUDE.md": "ROOT @api/notes.md" } });
  await pi.tool("read", { path: "api/server.ts" });
  expect(model.requests.at(-1).text.match(/ROOT|NESTED/g)).toEqual(["ROOT"]);
});
