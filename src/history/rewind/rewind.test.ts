import { existsSync, readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { call, lacks, makeHome, RpcPi, startPi, Terminal } from "../../../test/harness/index.ts";

const YOLO = ["--perm", "yolo"];

/** Two prompts: one edits by tool, and one by shell. */
async function afterTwoPrompts(args = []) {
  const tree = `export default (pi) => pi.registerCommand("go", { handler: (id, ctx) => ctx.navigateTree(id) });`;
  const home = await makeHome({ files: { "a.txt": "a0", "b.txt": "b0", "tree.js": tree } });
  const pi = await RpcPi.start(home, ...YOLO, ...args);
  home.model.script(call("write", { path: "a.txt", content: "a1" }), "First done.");
  await pi.prompt("first");
  home.model.script(call("bash", { command: "printf a2 > a.txt; mv b.txt c.txt" }), "Second done.");
  await pi.prompt("second");
  const files = () => ["a", "b", "c"].map((name) => existsSync(home.path(`${name}.txt`)) && home.read(`${name}.txt`));
  const lastReply = async (from = pi) => (await from.send({ type: "get_last_assistant_text" })).text;
  return { home, pi, files, lastReply };
}

test("files and conversation go back after a preview, stay so after a crash, and undo brings both back", async () => {
  const { home, pi, files, lastReply } = await afterTwoPrompts();
  pi.onDialog = ({ title }) => (title.includes("which prompt") ? "second" : "Files and conversation");
  expect(await pi.command("/rewind")).toContain("Restored 2 files. Deleted 1 file. Moved the conversation.");
  expect(pi.dialogs[1].title).toMatch(/change a.txt\ncreate b.txt\ndelete c.txt.*-a2.*\+a1/s);
  expect([files(), await lastReply()]).toEqual([["a1", "b0", false], "First done."]);

  await pi.kill("SIGKILL");
  const resumed = await RpcPi.start(home, "--continue");
  expect(await lastReply(resumed)).toBe("First done.");
  await resumed.command("/rewind undo --yes");
  expect([files(), await lastReply(resumed)]).toEqual([["a2", false, "b0"], "Second done."]);
});

test("the files or the conversation can go back alone", async () => {
  const { pi, files, lastReply } = await afterTwoPrompts();
  await pi.command("/rewind 2 files");
  expect(files()).toEqual(["a2", false, "b0"]);
  await pi.command("/rewind 2 files --yes");
  expect([files(), await lastReply()]).toEqual([["a0", "b0", false], "Second done."]);
  await pi.command("/rewind 1 conversation --yes");
  expect([files(), await lastReply()]).toEqual([["a0", "b0", false], "First done."]);
  expect(await pi.command("/rewind 5")).toContain("only 1 prompt");
});

test("what the user changed since is flagged, and can be kept", async () => {
  const { home, pi, files } = await afterTwoPrompts();
  home.write("a.txt", "mine");
  pi.onDialog = () => {
    home.write("c.txt", "typed during the preview");
    return "Files only, keeping";
  };
  expect(await pi.command("/rewind 2")).toContain("c.txt changed after the preview");
  expect(pi.dialogs[0].title).toMatch(/change a.txt {2}\(you changed it since\)\ncreate b.txt\ndelete c.txt\n/);
  expect(await pi.command("/rewind 2")).toContain("Kept 2 files that you changed");
  expect(files()).toEqual(["mine", "b0", "typed during the preview"]);
  pi.onDialog = () => "Files only, overwriting";
  await pi.command("/rewind 2");
  expect(files()).toEqual(["a0", "b0", false]);
});

test("moving in the tree offers the files of that point, backwards and forwards", async () => {
  const { pi, files } = await afterTwoPrompts(["-e", "tree.js"]);
  const { entries } = await pi.send({ type: "get_entries" });
  const replyId = (text) => entries.find(({ message }) => message?.content?.[0]?.text === text).id;
  pi.onDialog = () => "Files only";
  await pi.command(`/go ${replyId("First done.")}`);
  expect(files()).toEqual(["a1", "b0", false]);
  await pi.command(`/go ${replyId("Second done.")}`);
  expect(files()).toEqual(["a2", false, "b0"]);
});

test("reading takes no snapshot, and a home folder is declined once, with the work going on", async () => {
  const home = await makeHome({ files: { "a.txt": "a" } });
  home.env.PI_CODING_AGENT_DIR = home.agentDir;
  home.env.HOME = home.project;
  const pi = await RpcPi.start(home, ...YOLO);
  await pi.tool("read", { path: "a.txt" });
  expect(pi.notices).toEqual([]);
  for (const content of ["b", "c"]) await pi.tool("write", { path: "a.txt", content });
  expect(pi.notices).toEqual([expect.stringContaining("a whole home folder")]);
  expect(await pi.command("/rewind 1 files")).toContain("No snapshot was taken");
  expect(home.read("a.txt")).toBe("c");
});

test("a child agent's writes are covered", async () => {
  const { pi, home, model } = await startPi({ args: YOLO });
  model.script(call("task", { task: "x", async: false }), call("write", { path: "kid.txt", content: "" }));
  await pi.prompt("Delegate");
  expect(existsSync(home.path("kid.txt"))).toBe(true);
  await pi.command("/rewind 1 --yes");
  expect(existsSync(home.path("kid.txt"))).toBe(false);
});

test("a command that starts a run is a prompt too", async () => {
  const { pi, home, model } = await startPi({ args: YOLO });
  model.script(call("write", { path: "built.txt", content: "" }), "Built.");
  await pi.prompt("/build --force a page");
  pi.onDialog = () => "1  /build --force a page";
  expect(await pi.command("/rewind --yes")).toContain("Deleted 1 file. Moved the conversation.");
  expect(existsSync(home.path("built.txt"))).toBe(false);
  await pi.prompt("Again");
  expect(model.requests.at(-1).text).not.toContain("Stage: build");
});

test("the working folder stays when a rewind empties it", async () => {
  const home = await makeHome();
  home.write("../.gitignore", "/*\n!/project\n");
  await home.exec("git", ["init", home.root]);
  home.env.PI_CODING_AGENT_DIR = home.agentDir;
  home.env.HOME = (await makeHome()).home;
  const pi = await RpcPi.start(home, ...YOLO);
  await pi.tool("write", { path: "src/first.txt", content: "" });
  expect(await pi.command("/rewind 1 files --yes")).toContain("Deleted 1 file.");
  expect(readdirSync(home.project)).toEqual([]);
});

test.skipIf(lacks("tmux"))("the rewound prompt returns to the editor as it was typed (tmux)", async () => {
  const home = await makeHome({ files: { "a.txt": "before\n" } });
  home.model.script(call("write", { path: "a.txt", content: "after\n" }), "Changed it.");
  const terminal = await Terminal.start(home, { args: YOLO });
  await terminal.submit("/skill:test-first Change the file");
  await terminal.waitFor(/Changed it\.(?!.*Working)/s);
  await terminal.submit("/rewind");
  await terminal.waitFor("1  /skill:test-first Change the file");
  terminal.press("Enter");
  await terminal.waitFor(/\+before.*Files and conversation.*esc closes/s);
  terminal.press("Enter");
  expect(await terminal.waitFor("Restored 1 file")).toMatch(/─\n ?\/skill:test-first Change the file *\n─/);
  expect(home.read("a.txt")).toBe("before\n");
});
