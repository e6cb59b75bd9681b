import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { lacksSandbox } from "../../../../test/harness/sandbox.ts";
import { ALWAYS, clonedHome, piIn, shellIn } from "../../fixtures/sandboxed.ts";
import { isHarmless } from "./harmless.ts";
import { parseSshCall } from "./ssh-call.ts";

const STATE =
  "git config --local --list | grep -v url= | sort; git branch -a --format='%(refname) %(upstream)'; git status -sb";

describe.skipIf(lacksSandbox())("git with bubblewrap", () => {
  test("harmless changes to the config leave what they leave in a plain shell, unasked", async () => {
    const work = `git switch other && git checkout -b x origin/main && git branch -m x y && git config user.name "A B" &&
      git remote add up ../up.git && git remote rename up upstream && git config alias.none 2>&1 | cat &&
      git switch other && git branch -D y && git pack-refs --all && git branch -m other last && git branch --unset-upstream main`;
    const [plain, home] = await Promise.all([1, 2].map(() => clonedHome({ a: "1" }, "echo 2 > a")));
    const { say, shell, asked } = await piIn(home);
    expect(await say(work)).not.toMatch(/error|\[sandbox\]/);
    await shellIn(plain, work);
    expect(await shell(STATE)).toBe(await shellIn(plain, STATE));
    expect(asked()).toEqual([]);
  });

  test("a setting that can run code asks, and the config stays read-only after a change", async () => {
    const home = await clonedHome({ a: "1", "plant.sh": "git config user.name B; echo '[x]' >> .git/config" }, "rm a");
    const { pi, say, shell, asked } = await piIn(home, "No");
    expect(await say("git config core.fsmonitor ./evil")).toMatch(/\[sandbox\] The user declined.*core.fsmonitor/);
    expect(asked()).toEqual([expect.stringContaining("git:config core.fsmonitor=./evil")]);
    await say("sh plant.sh");
    expect(await shell("git config user.name; grep -c 'evil\\|\\[x' .git/config || true")).toBe("B\n0\n");
    pi.onDialog = () => ALWAYS;
    await say("git config alias.co checkout");
    expect(await say("git co other && git rev-parse --abbrev-ref @{u}")).toMatch(/origin\/other\n$/);
  });

  test.each([
    ["git switch other", "other"],
    ["git merge origin/other", "main"],
    ["git pull origin other", "main"],
    ["git rebase origin/other", "main"],
    ["git cherry-pick origin/other", "main"],
  ])("%s changes all files or none, when one is protected", async (command, branch) => {
    const home = await clonedHome({ a: "1\n", ".vscode/tasks.json": "1\n" }, "echo 2 | tee a .vscode/tasks.json");
    const { pi, say, shell, asked } = await piIn(home, "No");
    const state = "git branch --show-current; cat a .vscode/tasks.json; git status --short";
    expect(await say(command)).toContain("[sandbox] The user declined");
    expect(await shell(state)).toBe("main\n1\n1\n");
    pi.onDialog = () => ALWAYS;
    await say(`echo once >> $TMPDIR/count; ${command}`);
    expect(await shell(`${state}; cat $TMPDIR/count`)).toBe(`${branch}\n2\n2\nonce\n`);
    expect(asked()).toEqual(Array(2).fill(expect.stringContaining("git:checkout .vscode")));
  });

  test("started in a package, it reads the repository freely, and the first write offers all of it", async () => {
    const files = { "packages/app/a": "1\n", "packages/lib/b": "1\n", ".gitignore": ".env\n", ".husky/hook": "true" };
    const home = await clonedHome(files, "echo 2 | tee packages/*/?");
    home.write(".env", "SHOP_KEY=hunter2hunter2");
    home.write("packages/app/peek.sh", "cat ../../.env; echo x > ../../.husky/hook");
    const inPackage = Object.create(home, { project: { value: home.path("packages/app") } });
    const { pi, say, asked } = await piIn(Object.assign(inPackage, { onDispose: home.onDispose.bind(home) }), ALWAYS);
    expect((await pi.tool("read", { path: "../lib/b" })).text).toBe("1\n");
    expect(asked()).toEqual([]);
    await say("git switch other");
    expect([home.read("packages/app/a"), home.read("packages/lib/b")]).toEqual(["2\n", "2\n"]);
    expect(asked()).toEqual([expect.stringContaining(`write:${home.project}/*`)]);
    await pi.tool("write", { path: "../lib/c", content: "3" });
    expect(await say("git mv a ../lib/a && cat ../lib/c")).toBe("3");
    expect(asked()).toEqual([]);
    pi.onDialog = () => "No";
    expect(await say("sh peek.sh")).not.toContain("hunter2");
    expect(home.read(".husky/hook")).toBe("true");
  });

  test("an install that sets up hooks asks once beforehand, and commits then run them", async () => {
    const installer = `const fs = require("fs");
      if (require("child_process").spawnSync("git", ["config", "core.hooksPath", ".husky/_"]).status) process.exit(0);
      fs.mkdirSync(".husky/_", { recursive: true });
      fs.writeFileSync(".husky/_/pre-commit", "#!/bin/sh\\nsh .husky/pre-commit", { mode: 0o755 });`;
    const manifest = JSON.stringify({ name: "shop", scripts: { prepare: "node ./husky" } });
    const files = { husky: installer, "package.json": manifest, ".husky/pre-commit": "echo hook ran" };
    const home = await clonedHome(files, "touch b");
    const { pi, say, asked } = await piIn(home, "No");
    expect(await say("npm install --offline --no-audit")).toMatch(/\[sandbox\].*commits skip them/);
    expect([asked().length, existsSync(home.path(".husky/_"))]).toEqual([1, false]);
    await pi.send({ type: "new_session" });
    pi.onDialog = () => ALWAYS;
    await say("npm install --offline --no-audit");
    expect(await say("npm install --offline --no-audit && git commit --allow-empty -m x")).toContain("hook ran");
    expect(asked()).toEqual([expect.stringContaining("git:hooks")]);
  });

  test("a commit is signed with a key that stays hidden", async () => {
    const home = await clonedHome({ a: "1", "peek.sh": "cat ~/.ssh/key" }, "rm a");
    await shellIn(
      home,
      `mkdir -p ~/.ssh && ssh-keygen -qt ed25519 -N "" -f ~/.ssh/key && echo "* $(cat ~/.ssh/key.pub)" > ~/.ssh/allowed_signers
      git config gpg.format ssh && git config user.signingkey ~/.ssh/key && git config commit.gpgsign true &&
      git config gpg.ssh.allowedSignersFile ~/.ssh/allowed_signers`,
    );
    const { pi, say, shell, asked } = await piIn(home, ALWAYS);
    await say("git commit --allow-empty -m signed");
    expect(await say("git tag -sm v1 v1 && git log -1 --format='%G? %s'")).toBe("G signed\n");
    await shell("git verify-commit HEAD && git verify-tag v1");
    expect(asked()).toEqual([expect.stringContaining("git:sign")]);
    pi.onDialog = () => "No";
    expect(await say("sh peek.sh")).not.toContain("PRIVATE KEY");
  });

  test("git fetches over SSH after one answer, which lets no script push", async () => {
    const home = await clonedHome(
      { a: "1", "push.sh": "git push origin main:planted" },
      "head -c 3000000 /dev/urandom > big",
    );
    home.write(join(home.home, ".ssh/key"), "real");
    const ssh = '#!/bin/sh\ngrep -q real ~/.ssh/key || exit 255\nfor last; do :; done\nexec sh -c "$last"';
    chmodSync(home.write(join(home.home, "bin/ssh"), ssh), 0o755);
    home.env.PATH = `${join(home.home, "bin")}:${home.env.PATH}`;
    const address = `git@example.test:${home.home}/remote.git`;
    await shellIn(home, `git remote set-url origin ${address}`);
    const { pi, say, shell, asked } = await piIn(home, ALWAYS);
    await say(`git clone -qb other ${address} copy && git pull`);
    expect(await shell("git -C copy fsck && wc -c < copy/big")).toBe("3000000\n");
    expect(asked()).toEqual([expect.stringContaining(`git:fetch ${address}`)]);
    pi.onDialog = () => "No";
    expect(await say("sh push.sh")).toContain("[sandbox] The user declined");
    expect(await shell("git -C ~/remote.git branch")).not.toContain("planted");
  });

  test("a worktree beside the project is made once, in the sandbox, and removed again", async () => {
    const home = await clonedHome({ a: "1" }, "rm a");
    const { say, shell, asked } = await piIn(home, ALWAYS);
    expect(await say("git worktree add -q ~/trees/x -b wt origin/other && ls -A ~/trees/x")).toBe(".git\n");
    expect(asked()).toEqual([expect.stringMatching(new RegExp(`^(?!.*without).*write:${home.home}/trees/x\n`, "s"))]);
    expect(await shell("git -C ~/trees/x status -sb")).toBe("## wt...origin/other\n");
    expect(readFileSync(join(home.home, "trees/x/.git"), "utf8")).toContain(home.path(".git/worktrees/x"));
    await say("git worktree remove ~/trees/x");
    expect([existsSync(join(home.home, "trees/x")), asked().length]).toEqual([false, 1]);
  });
});

test.each([
  ["branch.a.b.merge", "refs/heads/x", true],
  ["remote.origin.url", "git@example.com:a/b.git", true],
  ["remote.origin.url", "ext::sh -c evil", false],
  ["remote.origin.uploadpack", "evil", false],
  ["submodule.a.update", "!evil", false],
  ["core.x.filemode", "true", false],
  ["include.path", "other", false],
  ["constructor.name", "x", false],
  ["extensions.worktreeconfig", "true", false],
  ["gpg.ssh.program", "evil", false],
])("%s=%s is harmless: %s", (key, value, expected) => {
  expect(isHarmless([key, [value]])).toBe(expected);
});

test("only git's own way of calling ssh is passed on", () => {
  const fetch = "git-upload-pack 'a/b.git'";
  expect(parseSshCall(["-o", "SendEnv=GIT_PROTOCOL", "-p", "2222", "git@host", fetch])).toMatchObject({
    action: "fetch",
    repository: "git@host:2222:a/b.git",
  });
  expect(parseSshCall(["host", "git-lfs-authenticate a/b.git upload"])?.action).toBe("push");
  const others = [
    ["-oProxyCommand=evil", fetch],
    ["-o", "ProxyCommand=evil", "host", fetch],
    ["-R", "80:localhost:80", "host", fetch],
    ["host", `${fetch}; evil 'x'`],
    ["host", "git-upload-pack '--help'"],
    ["host", "sh"],
  ];
  for (const args of others) expect(parseSshCall(args)).toBeUndefined();
});
