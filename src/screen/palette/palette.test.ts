import { expect, test } from "vitest";
import { makeHome, startPi, Terminal } from "../../../test/harness/index.ts";
import { pressCtrl, saved, terminalTest } from "../fixtures/terminal.ts";

const model = { reasoning: true };

terminalTest("the palette shows states and keys, searches, and runs an action with the draft kept (tmux)", async () => {
  const home = await makeHome({ settings: { keys: { bindings: { "guard.cycle": "alt+g" } } } });
  const terminal = await Terminal.start(home, { columns: 120 });
  terminal.type("my draft");
  pressCtrl(terminal, ",");
  await terminal.waitFor(/\/net +ask-untrusted/);
  terminal.type("perm");
  await terminal.waitFor(/→ \/perm +build.*\/perm cycle +alt\+g/s);
  terminal.press("Down", "Left", "End", "Tab");
  await terminal.waitFor(/\n\/perm \S+ my draft\n/);
  terminal.press("C-u");
  terminal.type("my draft");
  pressCtrl(terminal, ",");
  await terminal.waitFor("Actions");
  terminal.type("perm read");
  await terminal.waitFor("→ /perm reader");
  terminal.press("Enter");
  await terminal.waitFor(/\nmy draft\n.*reader\n/s);

  pressCtrl(terminal, ",");
  await terminal.waitFor(/\/perm +reader/);
  terminal.type("btw");
  await terminal.waitFor("→ /btw");
  terminal.press("Tab");
  await terminal.waitFor("\n/btw my draft\n");
  expect(home.model.requests).toEqual([]);
});

test("without a terminal, /rig actions lists them", async () => {
  const { pi, home } = await startPi({ settings: { stash: { enabled: false } } });
  expect(await pi.command("/rig actions")).not.toContain("/stash");
  expect((await home.print("/rig actions perm")).stdout).toMatch(/^\/perm +build /);
  expect(await pi.command("/rig actions zzz")).toBe('No action matches "zzz".');
});

terminalTest("presets are added, reordered, cycled past a missing model, and deleted (tmux)", async () => {
  const [high, gone] = [
    { model: "scripted/scripted", effort: "high" },
    { model: "gone/model", effort: "low" },
  ];
  const home = await makeHome({ model, settings: { presets: { list: [high, gone] } } });
  const terminal = await Terminal.start(home);
  await terminal.submit("/presets");
  await terminal.waitFor(/gone\/model +low +unavailable/);
  terminal.press("n");
  await terminal.waitFor("The preset's model");
  terminal.press("Enter");
  await terminal.waitFor("The preset's effort");
  terminal.press("Down", "Down", "Enter");
  await terminal.waitFor(/3 +scripted\/scripted +low/);
  terminal.press("j", "j", "K", "K", "Enter");
  await terminal.waitFor(/ scripted • low\n/);
  const low = { ...high, effort: "low" };
  expect(saved(home).presets.list).toEqual([low, high, gone]);

  for (const [key, effort] of [
    ["9", "high"],
    ["9", "low"],
    ["8", "high"],
  ]) {
    pressCtrl(terminal, key);
    await terminal.waitFor(` scripted • ${effort}\n`);
  }
  await terminal.submit("/presets 3");
  await terminal.waitFor("gone/model is not available");
  await terminal.submit("/presets");
  await terminal.waitFor(/→ 2 .* in use/);
  terminal.press("j", "d", "k", "a");
  await terminal.waitFor("Children run on: scripted/scripted:high");
  expect(saved(home).presets.list).toEqual([low, high]);
});

test("the cycle gets past two presets that Pi lowers to the same effort", async () => {
  const list = ["high", "low", "max", "off"].map((effort) => ({ model: "scripted/scripted", effort }));
  const { pi } = await startPi({ model, settings: { presets: { list } } });
  const efforts = [];
  for (const word of ["next", "next", "next", "next", "previous", "previous"]) {
    efforts.push((await pi.command(`/presets ${word}`)).split(" ").at(-1));
  }
  expect(efforts).toEqual(["high", "low", "off", "high", "off", "low"]);
});

terminalTest("thinking favourites are marked in the picker and cycled in level order (tmux)", async () => {
  const home = await makeHome({ model });
  const terminal = await Terminal.start(home);
  terminal.press("M-t");
  await terminal.waitFor("No favourite level suits this model");
  terminal.press("C-M-t");
  await terminal.waitFor(/→ ☆ +medium +in use/);
  terminal.press("j", "Space", "k", "k", "Space", "k", "Enter");
  await terminal.waitFor("scripted • minimal");
  expect(saved(home).thinking.favourites).toEqual(["low", "high"]);
  for (const level of ["low", "high", "low"]) {
    terminal.press("M-t");
    await terminal.waitFor(`scripted • ${level}`);
  }
});

terminalTest("the documented remap gives the cycle to Ctrl+T (tmux)", async () => {
  const settings = { thinking: { favourites: ["high"] }, keys: { bindings: { "thinking.cycle": "ctrl+t" } } };
  const home = await makeHome({ model, settings });
  home.write(`${home.agentDir}/keybindings.json`, {
    "app.thinking.toggle": "alt+t",
    "app.tree.filter.noTools": "alt+t",
  });
  const terminal = await Terminal.start(home, { ready: "ask-untrusted" });
  terminal.press("C-t");
  expect(await terminal.waitFor("scripted • high")).not.toContain("conflict");
});
