import { chmodSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { makeHome, RpcPi, serve, startPi, until } from "../../../test/harness/index.ts";
import { lacksSandbox } from "../../../test/harness/sandbox.ts";

const bash = (pi, command) => pi.tool("bash", { command });
const say = async (pi, command) => (await bash(pi, command)).text;
/** The guard cannot see into a script, so only the sandbox stands in its way. */
function script(pi, home, text) {
  home.write(join(home.root, "tmp/script.sh"), text);
  return say(pi, 'sh "$TMPDIR/script.sh"');
}

describe.skipIf(lacksSandbox())("with bubblewrap", () => {
  test("a script writes the project and temp, and neither sees credentials nor plants code", async () => {
    const files = {
      ".env": "KEY=hunter2",
      "api/.env.local": "KEY=hunter2",
      ".env.example": "KEY=",
      "test.pem": "fixture",
      "private/a": "hunter2",
    };
    const env = { OPENAI_API_KEY: "hunter2", KEPT_TOKEN: "kept" };
    const { pi, home } = await startPi({
      files,
      env,
      settings: { guard: { keepEnv: ["KEPT_TOKEN"], deny: ["path:private"] } },
    });
    home.write(join(home.home, ".ssh/id_rsa"), "hunter2");
    home.write(join(home.home, ".npmrc"), "fund=false\n//r.example/:_authToken=hunter2\n");
    home.write(join(home.agentDir, "auth.json"), '{"x":{"type":"api_key","key":"hunter2"}}');
    home.write(join(home.agentDir, "auth-backups/work.json"), '{"x":{"type":"api_key","key":"hunter2"}}');
    await home.exec("sh", ["-c", "git init && git add test.pem && git commit -m one"]);
    const before = readdirSync(home.project);

    const seen = await script(
      pi,
      home,
      "cat .env api/.env.local private/a ~/.ssh/id_rsa ~/.npmrc ~/.pi/agent/auth.json ~/.pi/agent/auth-backups/work.json test.pem; env; true",
    );
    expect(seen).not.toContain("hunter2");
    for (const text of ["Hidden by", "fund=false", "fixture", "KEPT_TOKEN=kept"]) expect(seen).toContain(text);
    const targets =
      "made $TMPDIR/made $HOME/made $HOME/.bashrc $HOME/.pi/agent/rig.json .pi/rig.json .git/hooks/pre-commit .git/config .env";
    const wrote = await script(
      pi,
      home,
      `for f in ${targets}; do (mkdir -p $(dirname $f); echo >> $f) 2>/dev/null && echo $f; done; mv .git .old 2>/dev/null; true`,
    );
    expect(wrote.trim().split("\n")).toEqual(["made", join(home.root, "tmp/made")]);
    expect(readdirSync(home.project).sort()).toEqual([...before, "made"].sort());
    expect(pi.dialogs.map(({ title }) => title)).toEqual([expect.stringContaining("it hides .env, api/.env.local")]);

    pi.onDialog = () => "once";
    expect(await say(pi, "cat .env")).toBe("KEY=hunter2");
    pi.onDialog = () => "No";
    expect(await script(pi, home, "cat .env")).not.toContain("hunter2");
    expect(await pi.command("/sandbox")).toMatch(/sandboxed in build mode[\s\S]*Hidden:.*\.ssh/);

    await pi.command("/perm plan");
    expect(await script(pi, home, "echo x > a.md")).toMatch(/Read-only file system[\s\S]*plan mode changes nothing/);
    expect([existsSync(home.path("a.md")), pi.dialogs.length]).toEqual([false, 3]);
  });

  test("git works in a linked worktree, npm installs, and nothing is left behind", async () => {
    const home = await makeHome({ files: {} });
    home.write(join(home.home, "dep/package.json"), { name: "dep", version: "1.0.0" });
    await home.exec("sh", [
      "-c",
      'cd && git init main && cd main && git commit --allow-empty -m one && git worktree add "$0"',
      home.project,
    ]);
    const pi = await RpcPi.start(home);
    const work =
      "echo a > a && git add -A && git commit -qm two && echo b > b && git stash -uq && git stash pop >/dev/null";
    expect(await say(pi, `${work} && git status --short`)).toBe("?? b\n");
    expect(await say(pi, "git branch old && git branch -d old")).toMatch(/^Deleted branch old \S+ \S+\n$/);
    const install = await bash(pi, "npm init -y && npm pack ~/dep && npm install --offline --no-audit ./dep-1.0.0.tgz");
    expect(install.text).toContain("added 1 package");
    expect((await home.exec("git", ["show", "--name-only", "--format=%s"])).stdout).toBe("two\n\na\n");
    expect([existsSync(home.path(".pi")), pi.dialogs]).toEqual([false, []]);
  });

  test("a server is reached from the next command, from outside and after /new, and ends with Pi", async () => {
    const server = `const s = require("http").createServer((q, r) => r.end("served")).listen(0, "localhost",
      () => require("fs").writeFileSync("port", String(s.address().port)))`;
    const { pi, home } = await startPi({ files: { "server.cjs": server } });
    await bash(pi, "node server.cjs >/dev/null 2>&1 &");
    const url = `http://localhost:${await until(() => existsSync(home.path("port")) && home.read("port"))}`;
    const fromOutside = () =>
      fetch(url).then(
        (reply) => reply.text(),
        () => "",
      );
    expect(await say(pi, `curl -s ${url}`)).toBe("served");
    expect(await until(fromOutside)).toBe("served");
    await pi.send({ type: "new_session" });
    expect(await say(pi, `curl -s ${url}`)).toBe("served");
    expect(pi.dialogs).toEqual([]);
    const left = async () =>
      (await home.exec("sh", ["-c", 'ls -l /proc/[0-9]*/cwd 2>/dev/null | grep -c "$PWD"'])).stdout;
    const running = Number(await left());
    await pi.quit();
    await until(async () => Number(await left()) <= running - 2);
    expect([await fromOutside(), existsSync(home.path(".pi"))]).toEqual(["", false]);
  });

  test("a server started by proc is reached from bash and from outside, and reads its input", async () => {
    const server = `let word = ""; process.stdin.on("data", (data) => console.log("heard", word = String(data).trim()));
      const s = require("http").createServer((q, r) => r.end(word)).listen(0, "127.0.0.1",
        () => require("fs").writeFileSync("port", String(s.address().port)))`;
    const { pi, home } = await startPi({ files: { "server.cjs": server } });
    await pi.tool("proc", { action: "run", name: "web", command: "node server.cjs" });
    const url = `http://127.0.0.1:${await until(() => existsSync(home.path("port")) && home.read("port"))}`;
    await pi.tool("proc", { action: "write", name: "web", input: "tide" });
    await pi.send({ type: "new_session" });
    expect(await say(pi, `curl -s ${url}`)).toBe("tide");
    expect(await until(async () => (await fetch(url).catch(() => undefined))?.text())).toBe("tide");
    expect(await pi.command("/sandbox")).toContain(`Serving:  ${new URL(url).port}`);
    expect(pi.dialogs).toEqual([]);
  });

  test("a new host asks once for each command, through the user's proxy, and deny-all leaves none", async () => {
    const asked = [];
    const upstream = await serve((request, response) => response.end(`got ${asked.push(request.url)} `));
    const { pi } = await startPi({ env: { HTTP_PROXY: upstream, NO_PROXY: "127.0.0.1" } });
    expect(await say(pi, "curl -s http://a.test/x")).toMatch(/\[sandbox\] Not approved.*a\.test/);
    pi.onDialog = () => "once";
    expect(await say(pi, "curl -s http://a.test/x http://a.test/y")).toBe("got 1 got 2 ");
    expect([asked, pi.dialogs.length]).toEqual([["http://a.test/x", "http://a.test/y"], 2]);
    await pi.command("/net allow a.test");
    expect(await say(pi, "curl -s http://a.test/z")).toBe("got 3 ");
    await pi.command("/net deny-all");
    expect(await say(pi, "curl -s http://a.test/z")).toContain("/net");
    expect([asked.length, pi.dialogs.length]).toEqual([3, 2]);
  });

  test("git passes hidden files by, and one that goes round the check says what it left behind", async () => {
    const { pi, home } = await startPi({ files: { ".husky/hook": "true", "a.txt": "a", "new [1]/key.pem": "real" } });
    await home.exec("sh", ["-c", "git init && git commit --allow-empty -m one && git branch old && git add .husky"]);
    expect(await say(pi, "git add -A && git commit -qm two && git ls-files")).toBe(".husky/hook\na.txt\n");
    const direct = '"$(git --exec-path)/git" switch old';
    expect(await say(pi, direct)).toMatch(/\[sandbox\].* git left .*: \.husky\/hook, so its work is half done/);
    expect((await home.exec("git", ["status", "--short"])).stdout).toContain("new [1]");
  });

  test("a blocked write is not blamed on the shell that reports it", async () => {
    const { pi } = await startPi();
    expect(await say(pi, "cd ~ && f=$(echo a) && echo x > $f")).toContain("failed: it blocked a write. ");
    expect(pi.dialogs[0].options.join()).not.toContain("write:");
  });

  test("plan runs what it cannot judge with the project read-only, and offers no way out", async () => {
    const { pi, home } = await startPi({ args: ["--perm", "plan"], files: { "a.txt": "seen" } });
    expect((await bash(pi, "echo x > a.md")).isError).toBe(true);
    expect(await script(pi, home, "cat a.txt; echo x > a.md")).toMatch(/seen[\s\S]*plan mode changes nothing/);
    expect([existsSync(home.path("a.md")), pi.dialogs]).toEqual([false, []]);
  });

  test("an installed package manager's cache is writable from its first use", async () => {
    const home = await makeHome();
    chmodSync(home.write(join(home.root, "bin/uv"), "#!/bin/sh\ntouch ~/.cache/uv/entry && echo cached"), 0o755);
    home.env.PATH = `${join(home.root, "bin")}:${home.env.PATH}`;
    expect(await say(await RpcPi.start(home), "uv run python -V")).toBe("cached\n");
  });

  test("a failure that the sandbox caused says so, and offers one grant or one run outside", async () => {
    const service = await serve((_request, response) => response.end("service"));
    const { pi, home } = await startPi();
    home.write(join(home.home, "data/keep"), "");
    expect(await script(pi, home, "touch ~/data/a")).toMatch(/\[sandbox\].*blocked a write to .*data\/a/);
    pi.onDialog = () => "this session";
    await script(pi, home, "touch ~/data/a");
    expect(pi.dialogs[1].options[0]).toContain(`write:${home.home}/data/*`);
    expect(await say(pi, `curl -s ${service}`)).toBe("service");
    pi.onDialog = () => "once";
    expect(await say(pi, `curl -s --noproxy '' --proxytunnel ${service}`)).toBe("service");
    await script(pi, home, "touch ~/b");
    expect(pi.dialogs.at(-1).options[1]).toMatch(/without the sandbox.*always.*: outside:sh "\$TMPDIR\/script.sh"$/);
    expect(["data/a", "b"].map((name) => existsSync(join(home.home, name)))).toEqual([true, true]);
  });
});

test("a bubblewrap that cannot work gives one notice, and build then asks", async () => {
  const home = await makeHome();
  const stub =
    '#!/bin/sh\n[ "$1" = --version ] && exit 0\necho "bwrap: setting up uid map: Permission denied" >&2; exit 1';
  chmodSync(home.write(join(home.root, "bin/bwrap"), stub), 0o755);
  home.env.PATH = `${join(home.root, "bin")}:${home.env.PATH}`;
  const pi = await RpcPi.start(home);
  expect(await say(pi, "echo hello")).toBe("hello\n");
  expect((await bash(pi, "touch a")).isError).toBe(true);
  expect(pi.dialogs).toHaveLength(1);
  expect(pi.notices).toEqual([expect.stringMatching(/No sandbox.*(uid map.*user namespaces|needs Linux)/)]);
  await pi.command("/sandbox");
  expect(JSON.stringify(pi.events)).not.toMatch(/sandboxed/i);
});
