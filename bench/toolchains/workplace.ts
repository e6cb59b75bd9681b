// A developer's home outside temp. The twins take turns at the same path, so that paths in files compare.
import { mkdirSync, mkdtempSync, readdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Home } from "../../test/harness/home.ts";
import { CACHE } from "./downloads.ts";
import { toolPath } from "./programs.ts";
import { fillIn, type Scenario } from "./scenario.ts";
import { Shell } from "./shell.ts";
import { remotesOf } from "./stand-ins/host.ts";
import { internet } from "./stand-ins/internet.ts";

const PROJECT = "code/shop";
const USUAL_FOLDERS = [".cache", ".config", ".local/bin", ".local/share"];
/** With one date, equal commits have equal ids. */
const COMMIT_DATE = "2025-01-06T09:00:00Z";
const GIT_CONFIG = `[user]
name = Dana Developer
email = dana@example.com
[init]
defaultBranch = main
`;
/** Pi's folder, which holds the remembered answers. */
export const PI_FOLDER = ".pi";

const remove = (path: string): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 5 });

export async function openWorkplace(scenario: Scenario): Promise<Home> {
  mkdirSync(CACHE, { recursive: true });
  const temp = mkdtempSync(join(tmpdir(), "rig-"));
  const home = await Home.create({
    parent: CACHE,
    project: join("home", PROJECT, scenario.startsIn ?? ""),
    env: {
      PATH: toolPath(),
      TMPDIR: temp,
      GIT_AUTHOR_DATE: COMMIT_DATE,
      GIT_COMMITTER_DATE: COMMIT_DATE,
      GIT_CONFIG_NOSYSTEM: "1",
    },
  });
  home.onDispose(() => remove(temp));
  try {
    for (const start of [internet, ...(scenario.standIns ?? [])]) await start(home);
    for (const [name, value] of Object.entries(scenario.env ?? {})) home.env[name] = fillIn(value, home.env);
    return home;
  } catch (error) {
    await home.dispose();
    throw error;
  }
}

/** Puts everything as it is before the first step, but for Pi's folder. */
export async function startAfresh(home: Home, scenario: Scenario): Promise<void> {
  const used = readdirSync(home.home).filter((name) => name !== PI_FOLDER);
  await Promise.all([remotesOf(home), ...used.map((name) => join(home.home, name))].map(remove));
  const folders = [home.project, remotesOf(home), ...USUAL_FOLDERS.map((route) => join(home.home, route))];
  for (const folder of folders) mkdirSync(folder, { recursive: true });

  const top = join(home.home, PROJECT);
  for (const [route, content] of Object.entries({ "~/.gitconfig": GIT_CONFIG, ...scenario.files })) {
    const path = route.startsWith("~/") ? join(home.home, route.slice(2)) : join(top, route);
    const text = typeof content === "string" ? content : `${JSON.stringify(content, null, 2)}\n`;
    home.write(path, fillIn(text, home.env));
  }

  const shell = new Shell(home, top);
  const { code, output } = await shell.run(fillIn(["set -e", ...(scenario.setup ?? [])].join("\n"), home.env));
  await shell.close();
  if (code !== 0) throw new Error(`The setup of ${scenario.name} failed:\n${output}`);
}
