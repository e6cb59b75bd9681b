// Outside the sandbox, a command that goes through a folder asks when the real one would print a secret.
import { execFileSync, spawnSync } from "node:child_process";
import * as fc from "fast-check";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { Home } from "../../../test/harness/home.ts";
import { lacks } from "../../../test/harness/index.ts";
import { shellQuote } from "../../kit/process/processes.ts";
import { situationIn } from "../fixtures/tree.ts";
import { decide } from "./decide.ts";

let home: Home;
beforeAll(async () => {
  const files = {
    "src/a.ts": "const TOKEN = foo(1);\n",
    "app/.env": "TOKEN=hunter2 (abc) [x]\n",
    "vault/b.txt": "pin hunter3\n",
    "empty/.keep": "",
  };
  home = await Home.create({ files });
  vi.stubEnv("HOME", home.home);
  vi.stubEnv("PI_CODING_AGENT_DIR", home.agentDir);
  execFileSync("sh", ["-c", "git init && git add src vault"], { cwd: home.project, env: home.env });
});
afterAll(() => home.dispose());

const guard = { deny: ["path:vault/*"] };
const judge = (command, mode = "smart", more = {}) =>
  decide([{ kind: "run", command }], situationIn(home, mode, { guard, ...more }));
const leaks = (command) => {
  const options = { cwd: home.project, env: home.env, stdio: ["ignore", "pipe", "pipe"] };
  return /hunter/.test(spawnSync("bash", ["-c", command], options).stdout);
};

test
  .skipIf(lacks("rg"))
  .each([
    "grep -r TOKEN .",
    "grep -rhi token | cut -c1-40",
    "cd app && grep -R -e nothing -e TOK",
    "grep -d recurse -v nothing app",
    "grep -rE '(nothing|TOK)EN' .",
    "grep -r --include='.e*' TOKEN .",
    "grep -r --exclude=.env --include='*' TOKEN .",
    "rg --hidden TOKEN",
    "rg -g .env TOKEN",
    "rg pin",
    "rg -L pin",
    "grep -r --file=empty/.keep -v app",
    "git grep pin",
    "git grep --untracked TOKEN",
    "git ls-files | xargs cat",
    "diff -rN empty app",
    "find . -type f -exec cat {} +",
    "find . -name '*.ts' -o -type f -exec cat {} +",
    "find app -type f | sort | xargs grep TOKEN",
    "cat $(grep -rl TOKEN .)",
    'for file in $(find app -type f); do cat "$file"; done',
  ])("%s would print a secret, and does not run unasked (rg)", (command) => {
  expect(leaks(command)).toBe(true);
  expect(judge(command).action).not.toBe("allow");
});

test
  .skipIf(lacks("rg"))
  .each([
    "grep -rn foo .",
    "grep -rnE '\\bfoo\\(|(const|let) +name' .",
    "grep -r TOKEN src",
    "grep -rl TOKEN .",
    "grep -r --include='*.ts' TOKEN .",
    "grep -r --exclude=.env TOKEN .",
    "grep -r --exclude-dir=app TOKEN .",
    "rg TOKEN",
    "rg --hidden -g '!.env' TOKEN",
    "git grep TOKEN",
    "find . -name '*.ts' -exec cat {} +",
    "find . -type f | xargs wc -l",
  ])("%s would not, and runs (rg)", (command) => {
  expect([leaks(command), judge(command).action]).toEqual([false, "allow"]);
});

test("the question names the file, a rule holds in yolo, a child is refused, and the sandbox needs no question", () => {
  expect(judge("grep -r TOKEN .")).toMatchObject({ action: "ask", reason: expect.stringContaining("reads app/.env") });
  expect(["TOKEN", "pin"].map((word) => judge(`grep -r ${word} .`, "yolo").action)).toEqual(["allow", "deny"]);
  expect(judge("grep -r TOKEN .", "yolo", { caller: { cwd: home.project, child: { name: "a" } } }).action).toBe("deny");
  expect(judge("grep -r TOKEN .", "build", { sandbox: true }).action).toBe("allow");
});

test("no pattern for which the real grep prints the credential is let through", async () => {
  const pieces = [
    "TOK",
    "zzz",
    "z",
    "EN",
    "=",
    ".",
    "*",
    "?",
    "+",
    "|",
    "(",
    ")",
    "[",
    "]",
    "^",
    "\\",
    "{0}",
    "{0,1}",
    "\\b",
    "\\w",
    "[[:alpha:]]",
  ];
  const patterns = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 6 }).map((parts) => parts.join(""));
  await fc.assert(
    fc.property(patterns, fc.constantFrom("-G", "-E", "-F", "-P"), (pattern, dialect) => {
      const command = `grep -r ${dialect} -e ${shellQuote(pattern)} app`;
      expect(judge(command).action === "allow" && leaks(command), command).toBe(false);
    }),
    { seed: 15, numRuns: 600 },
  );
});
