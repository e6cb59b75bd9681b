import { readdirSync, readFileSync, utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { lacks, makeHome, RpcPi, Terminal, until } from "../../test/harness/index.ts";

const inEditor = (text) => new RegExp(`─\\n ?${text} *\\n─`);
const notesIn = (home) =>
  readdirSync(`${home.agentDir}/notes`)
    .filter((name) => name.endsWith(".md"))
    .map((name) => home.read(`${home.agentDir}/notes/${name}`));

test("stashes and notes from two Pi processes all outlive a crash", async () => {
  const home = await makeHome();
  const both = await Promise.all([RpcPi.start(home), RpcPi.start(home)]);
  const write = (pi, id) =>
    [1, 2, 3].flatMap((n) => [pi.command(`/stash save d${id}${n}`), pi.command(`/notes n${id}${n}`)]);
  await Promise.all(both.flatMap(write));
  await Promise.all(both.map((pi) => pi.kill("SIGKILL")));
  const { stdout } = await home.print("/px:prompt-stash.list");
  expect(stdout.match(/d\d\d/g).sort()).toEqual(["d01", "d02", "d03", "d11", "d12", "d13"]);
  expect(notesIn(home)).toHaveLength(6);
});

test.skipIf(lacks("tmux"))("a stash comes back, and restoring keeps the draft in hand (tmux)", async () => {
  const shortcut = `export default (pi) => pi.registerShortcut("f6", { handler: () => pi.sendUserMessage("/stash pop", { expandPromptTemplates: true }) });`;
  const home = await makeHome({ files: { "pop.js": shortcut } });
  const terminal = await Terminal.start(home, { args: ["-e", "pop.js"] });
  terminal.type("first draft");
  terminal.press("M-s");
  await terminal.waitFor("Stashed.");
  terminal.type("second draft");
  terminal.press("F6");
  expect(await terminal.waitFor("stashed in its place")).toMatch(inEditor("first draft"));
  terminal.press("C-u", "M-s");
  await terminal.waitFor("1  second draft");
  terminal.press("Enter");
  await terminal.waitFor(inEditor("second draft"));

  home.write(`${home.agentDir}/rig/stashes.json`, { version: 99 });
  terminal.press("M-s");
  expect(await terminal.waitFor("Update pi-rig")).toMatch(inEditor("second draft"));
});

test.skipIf(lacks("tmux"))("a note is saved as it is typed, and stays if that fails (tmux)", async () => {
  const home = await makeHome();
  const terminal = await Terminal.start(home);
  await terminal.submit("/px:notes");
  await terminal.waitFor("saves as you type");
  terminal.type("Groceries");
  terminal.press("Enter");
  terminal.type("우유");
  await terminal.waitFor(/우유.*saved ·/s);
  expect(notesIn(home)).toEqual(["Groceries\n우유"]);

  const [file] = readdirSync(`${home.agentDir}/notes`).filter((name) => name.endsWith(".md"));
  home.write(`${home.agentDir}/notes/${file}`, "Edited elsewhere");
  terminal.type("!");
  await until(() => notesIn(home).length === 2);
  await terminal.waitFor(/우유!.*saved ·/s);
  expect(notesIn(home).sort()).toEqual(["Edited elsewhere", "Groceries\n우유!"]);

  await home.exec("sh", ["-c", `cd ${home.agentDir}; mv notes gone; touch notes`]);
  terminal.type("?");
  await terminal.waitFor("Not saved");
  terminal.press("Escape");
  expect(await terminal.waitForGone("Not saved")).toMatch(inEditor("Groceries *\\n ?우유!\\?"));
});

test.skipIf(lacks("tmux"))(
  "an existing notes folder is browsed, searched, deleted from and restored (tmux)",
  async () => {
    const home = await makeHome();
    const note = (name, text) => home.write(`${home.agentDir}/notes/${name}`, text);
    utimesSync(note("Old.MD", "\ufeff# Herons\r\nThey wade.\r\n"), 1, 1);
    note("new.md", "Tides\n\x1b[31mTwice a day.");
    note(".metadata/new.md.json", { cwd: home.project });
    const terminal = await Terminal.start(home);
    await terminal.submit("/notes list");
    await terminal.waitFor(/→ Tides +│ Tides\n +Herons +│ Twice a day\./);
    terminal.press("Tab");
    await terminal.waitFor("project (1)");
    terminal.press("Tab", "Tab", "/", "w", "a", "d", "e", "Enter");
    await terminal.waitFor(/→ Herons +│ # Herons\n +│ They wade\./);
    terminal.press("y");
    await until(() => /Copied|clipboard/i.test(terminal.screen()));
    terminal.press("d");
    await terminal.waitFor("Moved to the trash");
    expect(readdirSync(`${home.agentDir}/notes/.trash`)).toEqual(["Old.MD"]);
    terminal.press("u");
    await terminal.waitFor("→ Herons");
    terminal.resize(20, 20);
    await terminal.waitFor(/→ Herons *\n/);
  },
);

test.skipIf(lacks("tmux"))("the browser keeps its place and scope, and no note's bytes are lost (tmux)", async () => {
  const home = await makeHome();
  const latin = Buffer.from("Caf\u00e9 hours", "latin1");
  const old = home.write(`${home.agentDir}/notes/old.md`, latin);
  utimesSync(old, 1, 1);
  home.write(`${home.agentDir}/notes/new.md`, "Tides");
  const terminal = await Terminal.start(home, { columns: 80 });
  const write = async (key, text) => {
    terminal.press(key);
    await terminal.waitFor("ctrl+x twice");
    if (text) terminal.type(text);
    terminal.press("Escape");
    return terminal.waitFor("J/K scroll");
  };
  await terminal.submit("/notes list");
  await terminal.waitFor(/esc close.*J\/K scroll/s);
  terminal.press("Down");
  expect(await write("Enter", "")).toContain("→ Caf");
  await write("Enter", "!");
  expect([readFileSync(old), notesIn(home).length]).toEqual([latin, 3]);
  terminal.press("Tab", "Tab");
  expect(await write("n", "Everywhere")).toMatch(/global \(4\).*→ Everywhere/s);
  terminal.press("/", "z", "z");
  await terminal.waitFor("No note matches.");
  terminal.press("C-c");
  await terminal.waitFor("→ Everywhere");
});

test.skipIf(lacks("tmux"))("/btw answers while the agent works (tmux)", async () => {
  const home = await makeHome();
  const main = Promise.withResolvers();
  home.model.script(() => main.promise, "A **side** answer.");
  const terminal = await Terminal.start(home);
  await terminal.submit("Work");
  await until(() => home.model.requests.length === 1);
  await terminal.submit("/btw how far?");
  await terminal.waitFor("A side answer.");
  terminal.press("Escape");
  await terminal.waitForGone("esc close");
  main.resolve("Finished.");
  expect(await terminal.waitFor("Finished.")).not.toContain("side answer");
});
