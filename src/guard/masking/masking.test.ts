import { mkdirSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { stepOf } from "../../../test/harness/children.ts";
import { call, makeHome, RpcPi, startPi, until } from "../../../test/harness/index.ts";
import { lacksSandbox } from "../../../test/harness/sandbox.ts";
import { startTeam } from "../../../test/harness/team.ts";

/** Every secret here holds this, so that one search finds any of them, in any spelling. */
const CORE = "q7Zx41";
const KEY = `sk-${CORE}-live`;
const YOLO = ["--perm", "yolo"];
const files = { ".env": `PORT=3000\nNODE_ENV=development\nAPI_KEY=${KEY}\n`, "show.sh": "cat .env" };

const bash = async (pi, command) => (await pi.tool("bash", { command })).text;

/** Looks at the model's requests, Pi's events, the session files and all saved output. */
async function expectNoLeak({ home, pi }) {
  expect(JSON.stringify(home.model.requests)).not.toContain(CORE);
  expect(JSON.stringify(pi.events)).not.toContain(CORE);
  const places = [join(home.agentDir, "sessions"), home.env.TMPDIR];
  expect(await home.exec("grep", ["-rl", CORE, ...places])).toMatchObject({ code: 1, stdout: "" });
}

test("a command's output shows no secret of any source, in pieces, escaped or saved to a file", async () => {
  const script = `
    const fs = require("fs");
    for (const file of [".env", "api/.env.local", "tls.key", ".npmrc", process.env.HOME + "/.npmrc"])
      console.log(fs.readFileSync(file, "utf8"));
    const odd = process.env.ODD_PASSWORD;
    console.log(odd, JSON.stringify(odd), encodeURIComponent(odd));
    process.stdout.write("split: " + odd.slice(0, 12));
    setTimeout(() => console.error("between"), 150);
    setTimeout(() => console.log(odd.slice(12)), 300);`;
  const run = await startPi({
    args: YOLO,
    env: { ODD_PASSWORD: `a"b/${CORE}&c é\\d` },
    files: {
      ...files,
      "api/.env.local": `\uFEFFDATABASE_URL="postgres://app:db-${CORE}@localhost/shop"\r\n`,
      "tls.key": `-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBg${CORE}\n-----END PRIVATE KEY-----\n`,
      ".npmrc": `//r.example/:_authToken=own-${CORE}\n`,
      "show.cjs": script,
    },
  });
  const { pi, home } = run;
  home.write(join(home.home, ".npmrc"), `//r.example/:_password=home-${CORE}\n`);
  const shown = await bash(pi, "node show.cjs");
  expect(shown).toContain("PORT=3000\nNODE_ENV=development\nAPI_KEY=[masked: API_KEY]\n");
  expect(shown).toContain("postgres://app:[masked: DATABASE_URL]@localhost/shop");
  expect(shown).toContain("split: between\n[masked: ODD_PASSWORD]");

  const { details } = await pi.tool("bash", { command: "sh show.sh; seq 5000" });
  expect(home.read(details.fullOutputPath)).toContain("API_KEY=[masked: API_KEY]\n1\n2\n");
  await expectNoLeak(run);
});

test("a file that a command makes or changes counts at once, and its old values stay masked", async () => {
  const run = await startPi({ args: YOLO, files });
  run.home.write("rotate.sh", `cp .env old; echo API_KEY=new-${CORE} > .env; cat old .env; seq 5000; cat old .env`);
  expect((await bash(run.pi, "sh rotate.sh")).match(/^API_KEY=\[masked: API_KEY\]$/gm)).toHaveLength(2);
  await expectNoLeak(run);
});

test("the repository above counts, but not what git tracks or an example holds", async () => {
  const home = await makeHome({
    files: { ".env": "JWT_SECRET=from-example-1", ".env.example": "JWT_SECRET=from-example-1", "a.key": "fixture-123" },
  });
  const top = join(home.root, "top");
  mkdirSync(top);
  renameSync(home.project, join(top, "app"));
  Object.assign(home, { project: join(top, "app") });
  home.write("../.env", `API_KEY=${KEY}`);
  home.write("show.sh", "tail ../.env .env a.key");
  await home.exec("sh", ["-c", "git init .. && git add a.key"]);
  const shown = await bash(await RpcPi.start(home, ...YOLO), "sh show.sh");
  for (const text of ["API_KEY=[masked: API_KEY]", "from-example-1", "fixture-123"]) expect(shown).toContain(text);
});

test("proc's log and waking note are masked, and a prompt that looks like a secret's start still shows", async () => {
  const run = await startPi({ args: YOLO, files });
  const { pi, model } = run;
  const command = "sh show.sh; printf 'continues'; read answer; echo; sh show.sh";
  expect((await pi.tool("proc", { action: "run", name: "p", command, until: "continues" })).text).toContain("matched");
  await pi.tool("proc", { action: "write", name: "p", input: "" });
  await until(() => model.requests.some(({ text }) => text.includes("exited 0")));
  expect(await pi.command("/proc logs p --start")).toContain("API_KEY=[masked: API_KEY]");
  await expectNoLeak(run);
});

test("any other tool's result, details, updates and saved output are masked", async () => {
  const home = await makeHome({ files: { ...files, "a.js": `const key = "${KEY}";\n` } });
  const extension = `export default (pi) => pi.registerTool({
    name: "other", label: "other", description: "Other", parameters: { type: "object", properties: {} },
    async execute(_id, _input, _signal, onUpdate) {
      const key = atob("${btoa(KEY)}");
      const result = () => ({ content: [{ type: "text", text: "is " + key }], details: { deep: [key] } });
      onUpdate(result());
      return result();
    },
  });`;
  const pi = await RpcPi.start(home, ...YOLO, "-e", home.write(join(home.root, "other.ts"), extension));
  expect(await pi.tool("other")).toMatchObject({
    text: "is [masked: API_KEY]",
    details: { deep: ["[masked: API_KEY]"] },
  });
  expect((await pi.tool("read", { path: "a.js" })).text).toContain('const key = "[masked: API_KEY]";');

  const rows = "with recursive n(i) as (select 1 union all select i + 1 from n limit 2000)";
  const sql = `${rows} select 'sk-q7' || 'Zx41-live' from n`;
  const { text } = await pi.useTool("sqlite", { memory: true, sql, limit: 2000 });
  expect(home.read(/^Saved-To: (.*)/m.exec(text)[1]).match(/masked: API_KEY/g)).toHaveLength(2000);
  await expectNoLeak({ home, pi });
});

test("a child agent's results are masked, and it is told of the sandbox", async () => {
  const child = (request) => (stepOf(request) === 0 ? call("read", { path: "a.js" }) : request.last);
  const team = await startTeam(child, { files: { ...files, "a.js": KEY } });
  expect((await team.call("task", { task: "Read a.js", async: false })).text).toContain("[masked: API_KEY]");
  const sent = team.home.model.requests.find(({ system }) => system.includes("a child agent"));
  expect(sent.system).toContain("[sandbox] line");
  await expectNoLeak(team);
});

test("a read that the user approves shows that file, and opens nothing else", async () => {
  const others = { ".env.local": `B_KEY=b-${CORE}`, ".npmrc": `_authToken=npm-${CORE}`, "local.sh": "cat .env.local" };
  const { pi, home } = await startPi({ args: ["--perm", "smart"], files: { ...files, ...others } });
  pi.onDialog = ({ options }) => options[0];
  expect((await pi.tool("read", { path: ".env" })).text).toContain(KEY);
  expect(await bash(pi, "cat .env; sh local.sh")).toContain(`API_KEY=${KEY}\nB_KEY=[masked: B_KEY]`);
  expect(await bash(pi, ". ./.env; echo $API_KEY")).toBe("[masked: API_KEY]\n");
  expect(await bash(pi, "sh show.sh")).not.toContain(CORE);
  // The guard lets these be read unasked.
  expect((await pi.tool("read", { path: ".npmrc" })).text).toBe("_authToken=[masked: .npmrc _authToken]");
  symlinkSync(home.write("dotfiles/netrc", `password net-${CORE}`), join(home.home, ".netrc"));
  expect((await pi.tool("read", { path: "dotfiles/netrc" })).text).toBe("password [masked: .netrc password]");
});

test.skipIf(lacksSandbox())("a file that commands may use stays closed to the model (bubblewrap)", async () => {
  const run = await startPi({ files, settings: { guard: { allow: ["use:.env"] } } });
  expect(await bash(run.pi, "sh show.sh")).toContain("API_KEY=[masked: API_KEY]");
  expect(await bash(run.pi, "cat .env")).toContain("Not approved");
  await expectNoLeak(run);
});

test("a script gets masked output, and hands on a read that was allowed", async () => {
  const { pi } = await startPi({ args: [...YOLO, "--tools", "bash,read,codemode"], files });
  const run = async (code) => (await pi.tool("codemode", { code })).text;
  const reversed = await run('return [...(await tools.bash({ command: "sh show.sh" })).output].reverse().join("")');
  expect([...reversed].reverse().join("")).toContain("API_KEY=[masked: API_KEY]");
  expect(await run('return await tools.read({ path: ".env" })')).toContain(KEY);
});

test("a marker is never written in place of its value", async () => {
  const source = `const key = "${KEY}";\nconst port = 1;\n`;
  const shown = source.replace(KEY, "[masked: API_KEY]");
  const page = "It shows as [masked: API_KEY].\n";
  const { pi, home } = await startPi({ args: YOLO, files: { ...files, "a.js": source, "page.md": page } });
  const edit = (oldText, newText) => pi.tool("edit", { path: "a.js", edits: [{ oldText, newText }] });
  const refused = { isError: true, text: expect.stringContaining("[masked: API_KEY] stands for a secret") };

  expect(await pi.tool("write", { path: "a.js", content: shown })).toMatchObject(refused);
  expect(await edit(shown, `${shown}// end`)).toMatchObject(refused);
  expect(await pi.tool("bash", { command: `cat > a.js <<'END'\n${shown}END` })).toMatchObject(refused);
  expect(home.read("a.js")).toBe(source);

  await edit("port = 1", "port = 2");
  expect(home.read("a.js")).toBe(source.replace("= 1", "= 2"));
  await pi.tool("write", { path: "page.md", content: `${page}Or [masked: NAME].` });
  expect(home.read("page.md")).toContain("Or [masked: NAME].");
  await expectNoLeak({ home, pi });
});

test("a skill's command is masked before its output joins the prompt", async () => {
  const home = await makeHome({ files });
  const skill = "---\nname: keys\ndescription: Keys\n---\nFound: !`sh show.sh`\n";
  home.write(join(home.agentDir, "skills/keys/SKILL.md"), skill);
  const pi = await RpcPi.start(home, ...YOLO);
  await pi.prompt("/skill:keys");
  expect(home.model.requests[0].text).toContain("API_KEY=[masked: API_KEY]");
  await expectNoLeak({ home, pi });
});
