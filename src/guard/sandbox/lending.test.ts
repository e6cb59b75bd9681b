import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { doing, obedient } from "../../../test/harness/children.ts";
import { makeHome, serve, until } from "../../../test/harness/index.ts";
import { lacksSandbox } from "../../../test/harness/sandbox.ts";
import { startTeam } from "../../../test/harness/team.ts";
import { ALWAYS, piIn } from "../fixtures/sandboxed.ts";

const CLIENT = `require("fs").appendFileSync("runs", "x");
  const target = process.argv[2];
  require("net").connect(Number(target) || target).on("data", (data) => console.log(String(data))).on("error", () => console.log("down"));`;
const LOADS_ENV = 'process.loadEnvFile(); console.log(process.env.SHOP_KEY ? "configured" : "no shop")';

async function database(address) {
  const server = createServer((client) => client.end("rows"));
  await once(server.listen(...address), "listening");
  onTestFinished(() => server.close());
  return server.address().port ?? server.address();
}

describe.skipIf(lacksSandbox())("with bubblewrap", () => {
  test.each(["port", "socket"])(
    "a connection to the user's %s waits for one answer, and nothing runs twice",
    async (kind) => {
      const home = await makeHome({ files: { "db.cjs": CLIENT } });
      const target = await database(kind === "port" ? [0, "127.0.0.1"] : [join(home.root, "tmp/.s.DB")]);
      const command = `node db.cjs ${target} 2>&1 | tail`;
      const { pi, say, asked } = await piIn(home, "No");
      expect(await say(command)).toMatch(new RegExp(`\\[sandbox\\] The user declined.*${target}`));
      pi.onDialog = () => ALWAYS;
      expect(await say(command)).toBe("rows\n");
      expect([asked().length, home.read("runs")]).toEqual([2, "xx"]);
      expect(await (await piIn(home)).say(command)).toBe("rows\n");
    },
  );

  test("a question ends with its command, and a client that gave up is offered another run", async () => {
    const impatient = `${CLIENT} setTimeout(() => process.exit(1), 1500).unref();`;
    const home = await makeHome({ files: { "db.cjs": impatient } });
    const port = await database([0, "127.0.0.1"]);
    const { pi, say, asked } = await piIn(home);
    pi.onDialog = ({ options }) => (options[0].startsWith("Run again") ? ALWAYS : new Promise(() => {}));
    expect(await say(`node db.cjs ${port}`)).toMatch(/is outside it.*ran again:\nrows\n$/);
    expect(asked()).toHaveLength(2);
  });

  test("a command that loads .env asks once, whatever its exit code, and the model still may not read it", async () => {
    const home = await makeHome({ files: { ".env": "SHOP_KEY=hunter2hunter2", "app.cjs": LOADS_ENV } });
    const { pi, say, asked } = await piIn(home, "No");
    for (const _round of [1, 2])
      expect(await say("node app.cjs | tail")).toMatch(/no shop[\s\S]*\[sandbox\].*hides \.env/);
    expect(await say("grep -r configured .")).not.toContain("did not lift");
    expect(asked()).toEqual([expect.stringMatching(/but not the model[\s\S]*use:\.\/\.env/)]);
    await pi.send({ type: "new_session" });
    pi.onDialog = () => ALWAYS;
    expect(await say("node app.cjs")).toMatch(/configured\n$/);
    expect(await say("source .env && node --env-file=.env app.cjs")).toBe("configured\n");
    expect(asked()).toHaveLength(1);
    pi.onDialog = () => "No";
    expect([(await pi.tool("read", { path: ".env" })).isError, await say("cat .env")]).toEqual([
      true,
      expect.stringContaining("declined"),
    ]);
  });

  test("a withheld variable is asked for when a failure names it, or before a command that expands it", async () => {
    const check = 'console.log(process.env.SHOP_API_KEY ? "paid" : "SHOP_API_KEY is not set")';
    const env = { SHOP_API_KEY: "hunter2hunter2", MAIL_TOKEN: "hunter3hunter3", OTHER_TOKEN: "hunter4hunter4" };
    const home = await makeHome({ files: { "pay.cjs": check, "count.sh": "env | grep -c hunter" }, env });
    const { say, asked } = await piIn(home, ALWAYS);
    expect(await say("grep SHOP pay.cjs")).not.toContain("[sandbox]");
    expect(await say("node pay.cjs || echo failed")).toMatch(/paid\n$/);
    expect(await say('node -p "process.argv[1].length" "$MAIL_TOKEN"')).toBe("14\n");
    expect(await say("sh count.sh")).toBe("2\n");
    expect(asked()).toEqual([expect.stringContaining("env:SHOP_API_KEY"), expect.stringContaining("env:MAIL_TOKEN")]);
  });

  test("a private registry's token works after one answer, and no other token is lent", async () => {
    const registry = await serve(({ headers }, response) => {
      response.statusCode = headers.authorization === "Bearer hunter2hunter2" ? 200 : 401;
      response.end(
        JSON.stringify({
          name: "@shop/ui",
          "dist-tags": { latest: "1.2.3" },
          versions: { "1.2.3": { name: "@shop/ui", version: "1.2.3" } },
        }),
      );
    });
    const home = await makeHome({ files: { "peek.sh": "grep -c other.example ~/.npmrc" } });
    const lines = [
      `\uFEFF@shop:registry=${registry}/`,
      `//${new URL(registry).host}/:_authToken=hunter2hunter2`,
      "//other.example/:_authToken=x",
    ];
    home.write(join(home.home, ".npmrc"), lines.join("\r\n"));
    const { say, asked } = await piIn(home, ALWAYS);
    for (const _round of [1, 2]) expect(await say("npm view @shop/ui version 2>/dev/null")).toBe("1.2.3\n");
    expect(await say("sh peek.sh; true")).toBe("0\n");
    expect(asked()).toEqual([expect.stringContaining(`registry:${new URL(registry).host}`)]);
  });

  test("a folder outside is opened by itself, and the rest of the line stays sandboxed", async () => {
    const home = await makeHome({ files: { "spread.sh": "touch ~/.config/other 2>/dev/null; true" } });
    home.write(join(home.home, ".config/keep"), "");
    const { say, asked } = await piIn(home, ALWAYS);
    await say("mkdir -p ~/.config/shop && echo x > ~/.config/shop/a && sh spread.sh");
    expect(asked()).toEqual([expect.stringContaining(`${ALWAYS}: write:${home.home}/.config/shop\n`)]);
    expect(readdirSync(join(home.home, ".config"), { recursive: true }).sort()).toEqual(["keep", "shop", "shop/a"]);
    for (const _round of [1, 2])
      await say("echo x > ~/note.txt && rm ~/note.txt && rm -r ~/.config/shop; mkdir ~/.config/shop");
    expect(asked()).toEqual([expect.not.stringContaining("command:")]);
  });

  test("a lent .env is not for a command that only prints it, and a copy lends no more", async () => {
    const files = { ".env": "SHOP_KEY=correcthorse", "app.cjs": LOADS_ENV };
    const { pi, say, asked } = await piIn(await makeHome({ files }), ALWAYS);
    await say("cp .env .env.bak");
    expect(asked()).toEqual([expect.stringMatching(/^(?!.*read:).*use:\.\/\.env/s)]);
    pi.onDialog = () => "No";
    expect(await say("node app.cjs")).toBe("configured\n");
    for (const command of ["grep -rn = .", "grep -e --env-file -e KEY .env", "cat .env.bak"]) {
      expect(await say(command)).not.toContain("correcthorse");
    }
  });

  test("a passing test's name, a folder that is there and a listing raise nothing", async () => {
    const home = await makeHome({ files: { a: "1", "../home/.config/a": "" } });
    const { say, asked } = await piIn(home);
    const name = "ok 2 - retries on EAI_AGAIN and EROFS";
    expect(await say(`node -e 'console.log("${name}")' | tail`)).toBe(`${name}\n`);
    expect(await say("mkdir -p ~/.config && echo made")).toBe("made\n");
    expect([await say("ls -A"), asked()]).toEqual(["a\n", []]);
  });

  test("in an empty folder nothing stands in for .pi, and one that a script makes is set aside", async () => {
    const home = await makeHome({ files: {} });
    const { say, asked } = await piIn(home, "No");
    expect(await say("ls -A; echo end")).toBe("end\n");
    home.write(join(home.root, "tmp/plant.sh"), "mkdir .pi && echo {} > .pi/rig.json");
    expect(await say("sh $TMPDIR/plant.sh")).toContain("pi-set-aside");
    expect([readdirSync(home.project), asked().length]).toEqual([["pi-set-aside"], 1]);
  });

  test("the file tools share temp with commands", async () => {
    const home = await makeHome();
    const { pi, say, asked } = await piIn(home);
    const path = (await say("f=$(mktemp); echo kept > $f; echo $f")).trim();
    expect((await pi.tool("read", { path })).text).toBe("kept\n");
    await pi.tool("write", { path: `${path}.sh`, content: "echo ran" });
    expect([await say(`sh ${path}.sh`), asked()]).toEqual(["ran\n", []]);
  });

  test("pgrep finds no wrapper, and says so when it misses a process outside", async () => {
    const outside = spawn("sleep", ["98765"]);
    onTestFinished(() => outside.kill());
    const { say } = await piIn(await makeHome());
    expect(await say("pgrep -f absent-name")).toMatch(/^[^\d[]*code 1$/);
    expect(await say("pgrep -f 98765")).toContain("hides the processes that run outside");
  });

  test("the kernel's key ring is refused, processes are capped, and a debugger's call still works", async () => {
    const { say, shell } = await piIn(await makeHome());
    const [keyring, trace] = process.arch === "arm64" ? [219, 117] : [250, 101];
    const calls = `perl -e 'print syscall(${keyring}, 0, -3, 1) < 0 ? $! + 0 : "open", " ", syscall(${trace}, 0, 0, 0, 0)'`;
    expect(await say(calls)).toBe("1 0");
    expect(await say("grep Seccomp: /proc/self/status")).toMatch(/2\n$/);
    expect(Number(await say("ulimit -u"))).toBeLessThan(
      Math.min(Number(await shell("ulimit -u")) + 1 || Infinity, 20_000),
    );
  });

  test("gh asks before it runs, and the answer covers only that action", async () => {
    const home = await makeHome();
    home.write(join(home.home, ".config/gh/hosts.yml"), "user: me");
    chmodSync(home.write(join(home.home, "bin/gh"), "#!/bin/sh\ncat ~/.config/gh/hosts.yml"), 0o755);
    home.env.PATH = `${join(home.home, "bin")}:${home.env.PATH}`;
    const { say, asked } = await piIn(home, ALWAYS);
    for (const number of [1, 2]) expect(await say(`gh pr view ${number} 2>&1 | tail`)).toBe("user: me");
    expect(asked()).toEqual([expect.stringContaining("outside:gh pr view *")]);
    await say("gh api user");
    expect(asked()).toEqual([expect.stringContaining("outside:gh api user\n")]);
  });

  test.each(["build", "smart"])("in %s, a read-only role runs the tests and can change nothing", async (mode) => {
    const script = "echo kept > node_modules/.vite-temp/x && echo tests $(echo pass); echo x > made";
    const files = { "package.json": JSON.stringify({ scripts: { test: script } }), "node_modules/a": "" };
    const team = await startTeam(obedient, { files, settings: { guard: { mode } } });
    const task = doing(["bash", { command: "npm test" }], ["bash", { command: "npm test", outside: "to write" }]);
    const { text } = await team.call("task", { task, agent: "code-reviewer", async: false });
    expect(text).toMatch(/ tests pass.*role is read-only.*cannot leave the sandbox/s);
    const left = [readdirSync(team.home.project).sort(), readdirSync(team.home.path("node_modules"))];
    expect([left, team.pi.dialogs]).toEqual([[["node_modules", "package.json"], ["a"]], []]);
  });

  test("a server that is left running is asked for and told of too", async () => {
    const late = `setTimeout(() => { ${CLIENT} }, 1000); setTimeout(() => {}, 60000)`;
    const home = await makeHome({ files: { "db.cjs": late } });
    const port = await database([0, "127.0.0.1"]);
    const { pi, say } = await piIn(home, ALWAYS);
    await say(`node db.cjs ${port} > log 2>&1 &`);
    await until(() => existsSync(home.path("log")) && home.read("log") === "rows\n");
    expect(pi.dialogs).toHaveLength(1);
  });
});
