import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { call, lacks, makeHome, startPi, Terminal, until } from "../../test/harness/index.ts";
import { lacksSandbox } from "../../test/harness/sandbox.ts";

const MODES = ["yolo", "build"];
const waitFor = (file) => `until [ -e ${file} ]; do sleep .05; done`;
const isRunning = async (home, name) => (await home.exec("pgrep", ["-f", `${home.root}/${name}`])).code === 0;

test.for(MODES)("what bash leaves running is a process (%s; build needs bubblewrap)", async (mode, { skip }) => {
  skip(mode === "build" && lacksSandbox());
  const env = { API_KEY: "sk-q7Zx41-live" };
  const files = { "talk.sh": `${waitFor("go")}; cat copy; sleep 600`, copy: `${env.API_KEY}\n` };
  const { pi, home } = await startPi({ args: ["--perm", mode], files, env });
  const bash = async (command) => (await pi.tool("bash", { command })).text;
  const proc = async (args) => (await pi.tool("proc", args)).text;

  expect(await bash("sleep .1 & echo brief")).toBe("brief\n");
  expect(await proc({ action: "list" })).toBe("No process was started.");

  expect(await bash(`sh talk.sh ${home.root}/loud &`)).toContain("is now the process sh.");
  home.write("go", "");
  expect(await proc({ action: "logs", name: "sh", until: "masked" })).toContain("out| [masked: API_KEY]");
  expect(await bash(`nohup sh talk.sh ${home.root}/silent >/dev/null 2>&1 &`)).toContain("the process sh-2.");
  expect(await proc({ action: "list" })).toMatch(/^sh +running.*\nsh-2 +running/);

  expect(await proc({ action: "stop", name: "sh" })).toContain("State: stopped");
  expect([await isRunning(home, "loud"), await isRunning(home, "silent")]).toEqual([false, true]);
  expect(await pi.command("/proc kill sh-2")).toContain("stopped");
  expect(await isRunning(home, "silent")).toBe(false);
});

test.skipIf(lacksSandbox())("in the sandbox, so is a daemon that left its group (bubblewrap)", async () => {
  const { pi, home } = await startPi();
  const command = `setsid sh -c 'sleep 600; true' ${home.root}/daemon >/dev/null 2>&1 &`;
  expect((await pi.tool("bash", { command })).text).toContain("is now the process sh.");
  expect(await isRunning(home, "daemon")).toBe(true);
  await pi.tool("proc", { action: "stop", name: "sh" });
  expect(await isRunning(home, "daemon")).toBe(false);
});

test("a leftover that ends with output wakes the model", async () => {
  const { pi, home, model } = await startPi({ args: ["--perm", "yolo"] });
  await pi.tool("bash", { command: `(${waitFor("go")}; echo built) &` });
  home.write("go", "");
  await until(() => model.requests.length === 3);
  expect(model.requests[2].last).toMatch(/Process until: ended.*out\| built/s);
});

test("pi -p ends, and takes the leftover with it", async () => {
  const home = await makeHome();
  home.model.script(call("bash", { command: `sh -c 'sleep 600; true' ${home.root}/left &` }));
  expect(await home.print("--perm", "yolo", "Go")).toMatchObject({ code: 0, stdout: "Done.\n" });
  expect(home.model.requests[1].last).toContain("is now the process sh.");
  await until(async () => !(await isRunning(home, "left")));
});

test("with proc off, a leftover runs on and the model is told", async () => {
  const { pi } = await startPi({ args: ["--perm", "yolo"], settings: { proc: { enabled: false } } });
  expect((await pi.tool("bash", { command: "sleep 600 &" })).text).toContain("runs on until Pi ends");
});

test.for(MODES)(
  "a command in the background outlives its timeout and an abort (%s; build needs bubblewrap)",
  async (mode, { skip }) => {
    skip(mode === "build" && lacksSandbox());
    const { pi, home, model } = await startPi({ args: ["--perm", mode] });
    expect(await pi.command("/proc background")).toContain("No bash command is running");

    const command = `echo before; touch started; sleep 4; ${waitFor("go")}; echo after; exit 3`;
    model.script(call("bash", { command, timeout: 3 }), () => new Promise(() => {}));
    await pi.send({ type: "prompt", message: "Go" });
    await until(() => existsSync(home.path("started")) && JSON.stringify(pi.events).includes('"before\\n"'));
    expect(await pi.command("/proc background")).toContain("Now in the background: echo.");
    await until(() => model.requests.length === 2);
    expect(model.requests[1].last).toMatch(/^before\s+\[The user sent this command to the background.*process echo:/);

    await pi.send({ type: "abort" });
    home.write("go", "");
    await until(() => model.requests.length === 3);
    expect(model.requests[2].last).toMatch(/Process echo: exited 3.*out\| after/s);
  },
);

test("a script does not take a command in the background for a success, and its leftover outlives /new", async () => {
  const { pi, home, model } = await startPi({ args: ["--perm", "yolo", "--tools", "bash,codemode"] });
  const command = `touch started; ${waitFor("go")}; sleep 600 &`;
  const result = pi.tool("codemode", {
    code: `return "code " + (await tools.bash({ command: "${command}" })).exit_code`,
  });
  await until(() => existsSync(home.path("started")));
  await pi.command("/proc background");
  expect((await result).text).toContain("code -1");

  await pi.send({ type: "new_session" });
  home.write("go", "");
  await until(() => model.requests.length === 3);
  expect(model.requests[2].last).toMatch(/Process touch: exited 0.*is now the process touch-2/s);
});

test.skipIf(lacks("tmux"))("the key sends the command to the background, where it can be stopped (tmux)", async () => {
  const home = await makeHome();
  home.model.script(call("bash", { command: `sh -c 'echo serving $((6*7)); sleep 600; true' ${home.root}/server` }));
  const terminal = await Terminal.start(home, { args: ["--perm", "yolo"] });
  await terminal.submit("Go");
  await terminal.waitFor("serving 42");
  terminal.press("C-M-b");
  await terminal.waitFor("Done.");
  await terminal.waitFor(/sh +running/);
  await terminal.submit("/proc stop sh");
  await terminal.waitFor("sh: stopped");
  expect(await isRunning(home, "server")).toBe(false);
});

test("the line about the sandbox stands only where one is used, and a switch does not change it", async () => {
  const systemPrompts = async (options, switchTo) => {
    const { pi, model } = await startPi(options);
    await pi.prompt("Hello");
    await pi.command(`/perm ${switchTo}`);
    await pi.prompt("Again");
    return model.requests.map(({ text }) => text.split("[sandbox] line").length - 1);
  };
  expect(await systemPrompts({}, "yolo")).toEqual([1, 1]);
  expect(await systemPrompts({ args: ["--perm", "smart"] }, "build")).toEqual([0, 0]);
  expect(await systemPrompts({ settings: { guard: { sandbox: false } } }, "plan")).toEqual([0, 0]);
});
