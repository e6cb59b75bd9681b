import { chmodSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { lacks, makeHome, RpcPi, Terminal } from "../../../test/harness/index.ts";

/** Stands in for the SDK: the keys and messages of `flutter run`, from Flutter's hot reload guide. */
const STAND_IN = `#!/usr/bin/env node
console.log("Launching", process.argv.slice(2).join(" "), "in", require("path").basename(process.cwd()));
process.stdin.on("data", (key) => {
  if (key == "q") process.exit(0);
  if (key == "R") console.log("Restarted application in 512ms.");
  if (key == "r") console.log(require("fs").existsSync("broken") ? "lib/main.dart:3: Error\\nTry again after fixing the above error(s)." : "Reloaded 1 of 448 libraries in 97ms.");
});`;

async function homeWithApp(files) {
  const home = await makeHome({ files });
  const program = home.write(`${home.root}/sdk/flutter`, STAND_IN);
  chmodSync(program, 0o755);
  home.env.PATH = `${dirname(program)}:${home.env.PATH}`;
  return home;
}

test("/flutter runs, reloads, restarts and stops an app in the saved folder", async () => {
  const home = await homeWithApp({ "app/pubspec.yaml": "" });
  const pi = await RpcPi.start(home);
  expect(await pi.command("/flutter reload")).toContain("not running");
  expect(await pi.command("/flutter run")).toContain("no pubspec.yaml");
  home.write(".pi/memory/flutter/config.json", { workdir: "app" });
  expect(await pi.command("/px:flutter run My Phone")).toContain("Started");
  expect(await pi.command("/flutter run")).toContain("already running");
  expect(await pi.command("/flutter reload")).toContain("Reloaded 1 of 448");
  expect(await pi.command("/flutter restart")).toBe("Restarted application in 512ms.");
  home.write("app/broken", "");
  expect(await pi.command("/flutter reload")).toContain("lib/main.dart:3: Error");
  expect(await pi.command("/flutter status")).toContain("Launching run --debug -d My Phone in app");
  expect(await pi.command("/flutter stop")).toContain("stopped (exited 0)");
  expect(home.model.requests).toEqual([]);
});

test.skipIf(lacks("tmux"))("Alt+R reloads and Alt+Shift+R restarts (tmux)", async () => {
  const terminal = await Terminal.start(await homeWithApp({ "pubspec.yaml": "" }));
  await terminal.submit("/flutter run");
  await terminal.waitFor("Started flutter");
  terminal.press("M-r");
  await terminal.waitFor("Reloaded 1");
  terminal.press("M-R");
  expect(await terminal.waitFor("Restarted application")).toContain("Processes");
});
