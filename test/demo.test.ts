import { expect, test } from "vitest";
import { packagePath } from "../src/kit/storage/paths.ts";
import { lacks, makeHome, Terminal } from "./harness/index.ts";

test("without a terminal, every scene produces what it promises, labelled as scripted", {
  timeout: 240_000,
}, async () => {
  const home = await makeHome();
  const { code, stdout, stderr } = await home.exec(packagePath("rig"), ["demo"]);
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  expect(stdout).toContain("the model is scripted");
});

test.skipIf(lacks("tmux"))("on a terminal, it plays in Pi and hands over to the user (tmux)", async () => {
  const terminal = await Terminal.start(await makeHome(), { command: [packagePath("rig"), "demo", "costs"] });
  expect(await terminal.waitFor("done. Try /rig")).toContain("Demo: scripted model");
  expect(terminal.screen()).toMatch(/agents +on +~\d+ tokens/);
  terminal.press("C-d");
  await terminal.waitFor("Run ./rig to work with a real one");
});
