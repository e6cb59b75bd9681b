import { expect } from "vitest";
import { makeHome, Terminal } from "../../test/harness/index.ts";
import { saved, terminalTest } from "./fixtures/terminal.ts";

// Loaded before the rig, it rearranges what focus and selection rely on, as a later Pi might.
const OTHER_PI = `import { Container } from "@earendil-works/pi-tui";
export default (pi) => pi.on("session_start", (_event, { ui }) => ui.setWidget("other", (tui) => {
  tui.children[0].addChild(new Container());
  Object.setPrototypeOf(tui.terminal, Object.create(Object.getPrototypeOf(tui.terminal)));
  return { render: () => [], invalidate() {} };
}));`;

terminalTest("without Pi's private parts, focus and selection say so and the rest works (tmux)", async () => {
  const settings = { focus: { on: true, width: 60 } };
  const home = await makeHome({ settings });
  home.rigArgs.unshift("-e", home.write("../other-pi.ts", OTHER_PI));
  const terminal = await Terminal.start(home, { columns: 160, rows: 120, ready: "ask-untrusted" });
  await terminal.submit("Hello");
  expect(await terminal.waitFor("Done.")).toMatch(/^─{160}$/m);
  await terminal.submit("/focus 80");
  await terminal.waitFor("/focus cannot work with this version of Pi");
  expect(saved(home)).toEqual(settings);
  terminal.press("M-PPage");
  expect(await terminal.waitFor("Selecting entries cannot work with this version of Pi")).not.toContain("▌");
  await terminal.submit("/rig doctor");
  await terminal.waitFor(/WARN +transcript .*WARN +focus /s);
  await terminal.submit("/new");
  expect(await terminal.waitFor("New session")).not.toMatch(/error/i);
});
