// ./rig demo [scenes]: real Pi and the real tools in a throwaway folder, driven by a scripted model.
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { findProgram } from "../src/kit/process/processes.ts";
import { Home } from "../test/harness/home.ts";
import { playInTerminal } from "./play-in-terminal.ts";
import { printTranscript } from "./print-transcript.ts";
import type { Scene } from "./scene.ts";
import { serveSite } from "./serve-site.ts";

const files = readdirSync(join(import.meta.dirname, "scenes")).sort();
const nameOf = (file: string): string => file.replace(/^\d+-|\.ts$/g, "");
const wanted = process.argv.slice(2);
const unknown = wanted.find((name) => !files.map(nameOf).includes(name));
if (unknown) {
  console.error(`There is no scene "${unknown}". Choose from: ${files.map(nameOf).join(", ")}.`);
  process.exit(2);
}
const chosen = files.filter((file) => wanted.length === 0 || wanted.includes(nameOf(file)));
const scenes: Scene[] = await Promise.all(chosen.map(async (file) => (await import(`./scenes/${file}`)).default));

const { TERM, COLORTERM, TERM_PROGRAM } = process.env;
const home = await Home.create({ env: { TERM, COLORTERM, TERM_PROGRAM }, piSettings: { quietStartup: true } });
home.model.fallback = () => "I am a scripted model and have no more lines. Run `./rig` to use a real one.";
const site = await serveSite(join(import.meta.dirname, "site"));
try {
  cpSync(join(import.meta.dirname, "project"), home.project, { recursive: true });
  if (findProgram("git")) {
    for (const args of [["init"], ["add", "."], ["commit", "-m", "Start the tide table"]]) {
      execFileSync("git", args, { cwd: home.project, env: home.env, stdio: "ignore" });
    }
  }
  const play = process.stdin.isTTY && process.stdout.isTTY ? playInTerminal : printTranscript;
  await play(home, scenes, { site: site.url, project: home.project });
} finally {
  site.close();
  await home.dispose();
}
