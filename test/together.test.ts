import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { cast, stepOf } from "./harness/children.ts";
import { call, makeHome, RpcPi, until } from "./harness/index.ts";
import { PHONE_SETTINGS, Phone } from "./harness/phone.ts";
import { lacksSandbox } from "./harness/sandbox.ts";
import { occurrences } from "./harness/team.ts";

const CHANGE = "docs/changes/greeting";
const SERVER = `require("node:http").createServer((_request, response) => {
  let outside = "open";
  try { require("node:fs").writeFileSync(process.env.HOME + "/escaped", ""); } catch { outside = "shut"; }
  response.end(require("./hello.js") + " " + require("./world.js") + ", " + outside);
}).listen(0, "127.0.0.1", function () { console.log("port " + this.address().port); });`;

const write = (path, content) => call("write", { path, content });
const rare = (tool, args) => call("use_tool", { tool, args });

test.skipIf(lacksSandbox())(
  "one change goes through children, the sandbox, the phone, compaction, a crash, rewind, review and ship (bubblewrap)",
  { timeout: 240_000 },
  async () => {
    const home = await makeHome({ settings: PHONE_SETTINGS, files: { "server.js": SERVER } });
    const git = async (line) => (await home.exec("sh", ["-c", line])).stdout.trim();
    await git("git init && git add . && git commit -m Start");
    const script = cast(home.model, (request, name) =>
      stepOf(request) === 0 ? call("bash", { command: `echo 'module.exports = "${name}";' > ${name}.js` }) : "Written.",
    );
    const lastResult = () => script.mainRequests().at(-1).last;
    let pi = await RpcPi.start(home);

    script.main(
      write(`${CHANGE}/test-plan.md`, '```checks\nnode -e \'require("./hello.js"), require("./world.js")\'\n```\n'),
      write(`${CHANGE}/tasks.md`, "- [ ] Greet\n"),
      "READY",
    );
    await pi.prompt("/define greeting");
    await pi.command("/workflow accept");

    const phone = await Phone.start(pi);
    const tasks = ["hello", "world"].map((name) => ({ name, task: "Write it.", workspace: "isolated" }));
    const seen = {};
    const after = (name, reply) => (request) => {
      seen[name] = request.last;
      return typeof reply === "function" ? reply() : reply;
    };
    const origin = () => `http://127.0.0.1:${/port (\d+)/.exec(seen.server.split("\n\n")[1])[1]}`;
    script.main(
      call("task", { tasks, async: false }),
      () => {
        seen.beforeMerge = existsSync(home.path("hello.js"));
        return rare("hub", { action: "merge", id: "hello" });
      },
      rare("hub", { action: "merge", id: "world" }),
      call("proc", { action: "run", name: "dev", command: "node server.js", until: "port \\d+" }),
      after("server", () => call("bash", { command: `curl -s ${origin()}; seq -f '%g: a line of the log' 900` })),
      after("page", rare("ask_user", { questions: [{ question: "Which tone?", options: ["Warm", "Brisk"] }] })),
      after("tone", write(`${CHANGE}/tasks.md`, "- [x] Greet\n")),
      "Built.",
    );
    await Promise.all([pi.prompt("/build"), phone.answer("Brisk")]);
    expect(seen.beforeMerge).toBe(false);
    expect(seen.page).toContain("hello world, shut");
    expect(seen.tone).toContain("Brisk");

    for (const prompt of ["Thanks.", "One moment."]) await pi.prompt(prompt);
    expect(await pi.command("/context sweep")).toMatch(/tokens/);
    script.main(call("bash", { command: "echo broken > hello.js" }), () => new Promise(() => {}));
    await pi.command("Try another wording.");
    await until(() => script.mainRequests().at(-1).body.messages.at(-1).role === "tool", "the edit");
    await pi.kill("SIGKILL");
    const isDown = () =>
      fetch(origin()).then(
        () => false,
        () => true,
      );
    await until(isDown, "the server to end with Pi");

    pi = await RpcPi.start(home, "--continue");
    expect(home.read("hello.js")).toBe("broken\n");
    pi.onDialog = () => "Files only";
    expect(await pi.command("/rewind 1 files")).toContain("Restored 1 file");
    expect(home.read("hello.js")).toContain('"hello"');

    script.main("No findings.\n\nVerdict: PASS");
    await pi.prompt("/local-review");
    const { text } = script.mainRequests().at(-1);
    expect(text).toContain('+module.exports = "world";');
    expect(text).not.toContain("450: a line of the log");
    expect(occurrences(text, "Jobs: 2 done")).toBe(1);

    pi.onDialog = () => "Yes";
    script.main(call("bash", { command: "git add . && git commit -qm Greet && echo committed" }), "Shipped.");
    await pi.prompt("/ship");
    expect(lastResult()).toBe("committed\n");
    expect(await git("git status --porcelain; git show --format=%s --name-only -- '*.js'")).toBe(
      "Greet\n\nhello.js\nworld.js",
    );

    await pi.command("/context restore-all");
    await pi.prompt("What did the log say?");
    expect(script.mainRequests().at(-1).text).toContain("450: a line of the log");
    expect(new Set(script.mainRequests().map(({ system, body }) => system + JSON.stringify(body.tools))).size).toBe(1);
    expect(await pi.quit()).toBe(0);
  },
);
