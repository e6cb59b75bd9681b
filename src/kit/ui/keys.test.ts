import { join } from "node:path";
import { expect, test } from "vitest";
import { call, lacks, makeHome, Terminal } from "../../../test/harness/index.ts";

test.skipIf(lacks("tmux"))("every list obeys Pi's keybindings, and names them (tmux)", async () => {
  const home = await makeHome({ settings: { guard: { mode: "smart", allow: ["command:sleep *"] } } });
  const bindings = { "tui.select.down": "ctrl+n", "tui.select.confirm": "ctrl+y", "tui.select.cancel": "ctrl+q" };
  home.write(join(home.agentDir, "keybindings.json"), bindings);
  const terminal = await Terminal.start(home, { ready: "ask-untrusted" });
  const selected = () => /→ .*/.exec(terminal.screen())[0].slice(0, 12);
  const moveAndClose = async (hint) => {
    await terminal.waitFor(hint);
    const first = selected();
    terminal.press("C-n");
    await terminal.waitForGone(first);
    expect(selected()).not.toBe(first);
    terminal.press("C-q");
    await terminal.waitForGone(hint);
  };

  await terminal.submit("/rig");
  await moveAndClose("ctrl+y switch or run · ctrl+q close");

  for (const note of ["first thought", "second thought"]) {
    await terminal.submit(`/notes ${note}`);
    await terminal.waitForGone(`/notes ${note}`);
  }
  await terminal.submit("/notes list");
  await moveAndClose("ctrl+y edit");

  const start = (name) => call("proc", { action: "run", name, command: "sleep 600" });
  home.model.script(start("alpha"), start("beta"), call("bash", { command: "touch a" }));
  await terminal.submit("Go");
  await moveAndClose("number or ↑/ctrl+n ctrl+y · ctrl+q closes");
  await terminal.waitFor("Done.");
  await terminal.submit("/proc");
  await moveAndClose("ctrl+q close");
});
