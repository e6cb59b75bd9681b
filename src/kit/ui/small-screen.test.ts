// At 36 columns and 16 rows, each view still shows how to use and leave it.
import { expect, test } from "vitest";
import { call, lacks, makeHome, Terminal } from "../../../test/harness/index.ts";

const withTmux = test.skipIf(lacks("tmux"));

withTmux.each(["fullscreen", "regular"])("a question shows each choice and its keys (%s, tmux)", async (tuiMode) => {
  const home = await makeHome({ piSettings: { tuiMode } });
  const command = `touch a && npm install left-pad some-other-package --save-dev\n${"echo 1\n".repeat(30)}`;
  home.model.script(call("bash", { command }), "Done.");
  const terminal = await Terminal.start(home, { args: ["--perm", "smart"] });
  await terminal.submit("Go");
  await terminal.waitFor("esc closes");
  terminal.resize(36, 16);
  terminal.press("Down", "Down", "Down", "Down");
  const screen = await terminal.waitFor(/→ 5 No[\s\S]*esc closes\n─{36}\n/);
  expect(screen).toMatch(/Pi: bash[\s\S]*touch a &&[\s\S]*1 Yes, once/);
});

withTmux.each([
  ["/notes", "new note"],
  ["/notes list", "enter edit"],
  ["/preview a.md", "home, end"],
])("%s keeps its close key (tmux)", async (command, hint) => {
  const home = await makeHome({ files: { "a.md": "# A\n" } });
  const terminal = await Terminal.start(home);
  await terminal.submit(command);
  await terminal.waitFor(hint);
  terminal.resize(36, 16);
  expect(await terminal.waitFor(/^─{36}$[\s\S]*^.{0,26}esc close/m)).toContain(hint);
});
