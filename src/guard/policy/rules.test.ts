// Rules as people type them.
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { Home } from "../../../test/harness/home.ts";
import { plantTree, situationIn } from "../fixtures/tree.ts";
import { GUARD_DEFAULTS } from "../settings.ts";
import { decide } from "./decide.ts";
import { warningsAbout } from "./rule-warnings.ts";

let home: Home;
beforeAll(async () => {
  home = await Home.create({ files: { "build/a.js": "", "etc/a.conf": "", "lib/b.js": "", "app/[id]/page.ts": "" } });
  vi.stubEnv("HOME", home.home);
  vi.stubEnv("PI_CODING_AGENT_DIR", home.agentDir);
  vi.stubEnv("DATA_DIR", `${home.root}/data`);
  await plantTree(home);
});
afterAll(() => home.dispose());

const effectOf = (rule, subject) =>
  rule.startsWith("command") ? { kind: "run", command: subject } : { kind: "read", path: subject };
const judge = (guard, effect, mode = "yolo+") => decide([effect], situationIn(home, mode, { guard }));
const warnings = (guard) => warningsAbout({ ...GUARD_DEFAULTS, ...guard }, home.project);

test.each([
  ["command:git push:*", "git push origin main", "git pull"],
  ["command:git push:*", "git push", "git pushall"],
  ["command:npm run test:*", "npm run test:unit", "npm run build"],
  ['command:"git push *"', "git push origin", "git pull"],
  ['command:git commit -m "wip"', "git commit -m 'wip'", "git commit -m done"],
  ["command:{npm,pnpm} publish *", "pnpm publish", "yarn publish"],
  ["command:rm -rf ~", "rm -rf $HOME", "rm -rf x"],
  ["path:$HOME/x", "~/x/a", "x/a"],
  [`path:$\{HOME}/x`, "~/x", "~/y"],
  ["path:%USERPROFILE%\\x", "~/x", "~/y"],
  ["path:$DATA_DIR/*", "../data/a", "data/a"],
  ["path:*.{csv,tsv}", "deep/a.tsv", "a.txt"],
  ["path:{a,b{c,d}}/x", "bd/x", "b/x"],
  ["path:log[0-9].txt", "log7.txt", "logs.txt"],
  ["path:app/[id]", "app/[id]/page.ts", "app/page.ts"],
  ['path:"my notes"', "my notes/a.md", "my"],
  ["path:'my notes'/*", "my notes/a.md", "notes/a.md"],
  ["path:my\\ notes", "my notes/a.md", "my/notes"],
  ["path:a\\b", "a/b/c", "a/c"],
  ["path:secrets\\*", "secrets/a", "secretsa"],
  ["path:*/secrets/*", "secrets/a.txt", "my-secrets/a.txt"],
  ["command:curl.*", "curl a.test", "curly"],
  ["path:/build", "build/a.js", "src/build"],
  ["path:/not-yet-made/**", "not-yet-made/a", "src/not-yet-made/a"],
  ["path:Bob's caf\u00E9", "Bob\u2019s cafe\u0301/a", "Bobs cafe"],
])("%s denies %s and not %s, with no warning", (rule, denied, allowed) => {
  const actions = (list) =>
    [denied, allowed].map((subject) => judge({ [list]: [rule] }, effectOf(rule, subject)).action);
  expect([actions("deny"), actions("ask")]).toEqual([
    ["deny", "allow"],
    ["ask", "allow"],
  ]);
  expect(warnings({ deny: [rule] })).toEqual([]);
});

test.each([
  ["command:git push:*", "git push origin", "command:git push *"],
  ["path:$HOME/notes.txt", "~/notes.txt", "path:~/notes.txt"],
  ["path:~/*.{txt,md}", "~/notes.txt", "path:~/*.txt"],
  ['path:"~/notes.txt"', "~/notes.txt", "path:~/notes.txt"],
  ["path:~\\notes.txt", "~/notes.txt", "path:~/notes.txt"],
])("the allow rule %s is not widened to %s, and the warning's %s works", (rule, subject, spelling) => {
  const action = (allowed) => judge({ allow: [allowed] }, effectOf(rule, subject), "smart").action;
  expect([action(rule), action(spelling)]).toEqual(["ask", "allow"]);
  expect(warnings({ allow: [rule] })).toEqual([expect.stringContaining(`"${spelling}"`)]);
});

test.each([
  ["path:/etc", '"path:./etc"'],
  ["path:/lib/*.js", '"path:./lib/*.js"'],
  ["path:/lib/**/*.js", '"path:./lib/**/*.js"'],
  ["path:*.pem,*.key", '"path:*.pem", "path:*.key"'],
  ["path:*.pem *.key", '"path:*.pem", "path:*.key"'],
  ["path:.*\\.pem", '"path:*.pem"'],
  ["path:secrets/.*", '"path:secrets/*"'],
  ["command:git push .*", '"command:git push *"'],
  ["command:git.*push", '"command:git*push"'],
  ["command:git push|git pull", '"command:git push", "command:git pull"'],
  ["command:git push, git commit", '"command:git push", "command:git commit"'],
  ["command:(curl|wget) *", '"command:{curl,wget} *"'],
  ["tool:Bash(git push:*)", '"command:git push *"'],
  ["command:Bash(git push:*)", '"command:git push *"'],
  ["path:!src", "cannot make an exception"],
  ["path:a.txt, b.txt", '"path:a.txt", "path:b.txt"'],
  ["command:^git push.*$", '"command:git push*"'],
  ["path:[!a].txt", "cannot read"],
  ["path:[a-z][a-z][a-z]", "over 256 alternatives"],
])("the deny rule %s is warned about", (rule, advice) => {
  expect(warnings({ deny: [rule] })).toEqual([expect.stringContaining(advice)]);
});

test("rules that work are not warned about", () => {
  const allow = [
    "command:npm run test:*",
    'command:echo "a b"',
    "path:app/[id]",
    "read:~/notes/*",
    "host:*.a.test",
    "path:/tmp/*",
    "command:python3.*",
    "command:ls|wc",
    "command:grep -E '(a|b).*' x",
    "path:a\\*b",
    `read:${home.home}/notes/*`,
  ];
  const deny = ["command:curl * | sh", "command:rm -rf .*", "command:mkfs.*", "path:~/.*", "path:secrets/.?*"];
  expect(warnings({ deny: [...deny, "path:~\\.ssh\\*", "path:my notes/*.txt", "command:cat .env.*"] })).toEqual([]);
  expect(warnings({ allow, deny: ["path://etc", "path:/usr/*", "path:.*", "command:cat .*"] })).toEqual([]);
  expect(judge({ deny: ["path://etc"] }, { kind: "read", path: "/etc/hosts" }).action).toBe("deny");
  expect(judge({ deny: ["path:/etc"] }, { kind: "read", path: "etc/a.conf" }).action).toBe("ask");
  expect(judge({ deny: ["path://etc"] }, { kind: "read", path: "etc/a.conf" }).action).toBe("allow");
});

test.each([
  ["path:/var", "touch var/x"],
  ["path:/lib/*.js", "touch lib/a.js"],
])("%s is the machine's, and asks about %s in the project", (rule, command) => {
  expect(judge({ deny: [rule] }, { kind: "run", command })).toMatchObject({
    action: "ask",
    reason: expect.stringContaining(rule),
  });
});

test.each([
  [
    "git push",
    ["git push origin", "git -C src push", "sudo git push -u origin x"],
    ["git stash push", "git log --grep push"],
  ],
  ["rm -rf *", ["rm -fr x", "rm -r -f x", "rm x -Rf", "rm --recursive --force x"], ["rm -f x", "rm -r x", "ls -rf"]],
  [
    "git push --force*",
    ["git push origin main --force", "git push -uf origin", "git push origin +main"],
    ["git push origin main"],
  ],
  ["rm -rf build", ["rm -rf a b ./build/"], ["rm -rf builder"]],
  ["npm publish", ["npm --prefix src publish", "npm publish --tag next"], ["npm view publish"]],
  ["curl -X DELETE *", ["curl https://a.test/ --request DELETE"], ["curl https://a.test/"]],
  ["find * -delete", ["find -delete"], ["find . -type f -maxdepth 2 -ls"]],
  ["find * -exec *", ["find -exec true ';'"], ["find . -type f -name '*.c' -maxdepth 2 -ctime 1"]],
  ["git commit -a*", ["git commit -m x -a", 'git commit -qam"x"'], ['git commit -m"update"', "git commit -m'a b'"]],
  ["npm publish", ["npm -s publish"], ["npm -s run publish"]],
  ["git commit --no-verify*", ["git commit -n -m x", "git commit --no-ver"], ["git commit -mnew"]],
  ["git branch -D *", ["git branch --delete --force x", "git branch -df x"], ["git branch -d x"]],
  ["curl -X POST *", ["curl -XPOST", "curl -sXPOST a.test"], ["curl -XGET a.test"]],
  ["sed -i *", ["sed -i.bak s/a/b/ x"], ["sed -n 1p x"]],
  ["terraform apply -auto-approve", ["terraform apply --auto-approve"], ["terraform apply"]],
  ["make deploy", ["make build deploy"], ["make build"]],
  ["git push * main", ["git push origin HEAD:main", "git push origin x:refs/heads/main"], ["git push origin main:x"]],
  ["rm -rf *", ["rm --rec --for x"], ["rm --for x"]],
  ["git push --force-with-lease", ["git push origin --force-with"], ["git push --force"]],
])("near command:%s, %j ask and name the rule, and %j do not", (pattern, near, far) => {
  for (const list of ["deny", "ask"]) {
    const run = (command) => judge({ [list]: [`command:${pattern}`], allow: ["command:*"] }, { kind: "run", command });
    for (const command of near) {
      const isExact = command.includes("-C src");
      expect(run(command), command).toMatchObject({
        action: isExact ? list : "ask",
        reason: expect.stringContaining(pattern),
      });
    }
    expect(far.filter((command) => run(command).action !== "allow")).toEqual([]);
  }
});

test("the rule that a near miss offers spares that question and no other", () => {
  const push = (command, allow = []) => judge({ deny: ["command:git push"], allow }, { kind: "run", command });
  const [{ rule }] = push("git push origin").objections;
  expect(["git push origin", "git push other", "git push"].map((command) => push(command, [rule]).action)).toEqual([
    "allow",
    "ask",
    "deny",
  ]);
});

test("a path in another letter case than a rule's asks", () => {
  const { action, reason } = judge({ deny: ["path:SRC"] }, { kind: "read", path: "src/a.ts" });
  expect([action, reason]).toEqual(["ask", expect.stringContaining('"path:SRC"')]);
});

test.each([
  ["ask", ".claude/settings.json .claude/hooks/x.sh sub/.codex/config.toml .cursor/mcp.json .gemini/settings.json"],
  ["ask", ".vscode/tasks.json .idea/workspace.xml a.code-workspace .zed/tasks.json .nvim.lua .github/hooks/a.json"],
  ["ask", "opencode.json .aider.conf.yml .pre-commit-config.yaml .Claude/settings.json .claude/worktrees/a/.claude/x"],
  ["ask", ".lefthook.yaml lefthook-local.yaml crush.json .zlogin .bash_aliases .emacs .run/a.run.xml .fleet/run.json"],
  ["ask", "kilo.json .kilo/x.json .vibe/config.toml .rooignore .clineignore .geminiignore"],
  ["allow", "CLAUDE.md AGENTS.md .github/workflows/ci.yml src/hooks/a.ts claude/a.ts .claude/worktrees/a/src/a.ts"],
])("in build, the answer is %s for a write to %s", (expected, paths) => {
  for (const path of paths.split(" ")) expect(judge({}, { kind: "write", path }, "build").action, path).toBe(expected);
});

test.each([
  ["deny", true, [["path", "secrets/a.txt"]]],
  [
    "deny",
    true,
    [
      ["folder", "secrets"],
      ["path", "a.txt"],
    ],
  ],
  ["deny", true, [["path", "file://PROJECT/secrets/a.txt"]]],
  ["ask", true, [["text", ".env"]]],
  ["ask", true, [["path", "linked-secret"]]],
  ["ask", false, [["path", ".git/hooks/pre-commit"]]],
  ["allow", true, [["path", ".git/config"]]],
  [
    "allow",
    true,
    [
      ["text", "secrets"],
      ["text", "a question about .env"],
      ["path", "/api/users"],
    ],
  ],
])("%s for another package's tool (read-only: %s) that is given %j", (expected, readOnly, given) => {
  const values = given.map(([role, text]) => ({ role, text: text.replace("PROJECT", home.project) }));
  const guard = { deny: ["path:secrets/*"], allow: ["tool:*"] };
  expect(judge(guard, { kind: "unknown", what: "it", readOnly, values }, "plan").action).toBe(expected);
});
