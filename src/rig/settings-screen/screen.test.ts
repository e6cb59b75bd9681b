import { expect, test } from "vitest";
import { lacks, makeHome, Terminal } from "../../../test/harness/index.ts";

test.skipIf(lacks("tmux"))("a switch holds when the screen is left by a command that reloads (tmux)", async () => {
  const home = await makeHome({ piSettings: { theme: "rem-cyberdeck" } });
  const terminal = await Terminal.start(home, { ready: "ask-untrusted" });
  await terminal.submit("/rig");
  await terminal.waitFor("closing saves");
  terminal.type("fetch");
  terminal.press("Enter");
  await terminal.waitFor(/→ fetch +off/);
  terminal.press("C-u");
  terminal.type("fix-theme");
  await terminal.waitFor("→ /rig fix-theme");
  terminal.press("Enter");
  await terminal.waitFor("Reloaded");
  await terminal.submit("Hello");
  expect(await terminal.waitFor("Done.")).not.toContain("stale");
  expect(home.model.requests[0].toolNames).not.toContain("fetch");
});
