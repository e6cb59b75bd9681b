// git's config is read-only, so git works on a copy, and Pi is given the difference.
import {
  copyFileSync,
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { attempt, disk } from "../../../../kit/process/disk.ts";
import type { Change } from "../protocol.ts";
import { callPi } from "./call.ts";
import { wrapHooks } from "./hook-wrappers.ts";
import type { RealGit } from "./real-git.ts";

/** git may make these in the common folder. They have to be there to be linked. */
const MADE_FOLDERS = ["worktrees", "logs", "info", "lfs"];
/** git follows a link when it writes these, even one that leads nowhere yet. */
const MADE_FILES = ["packed-refs", "shallow"];
const CONFIG = /^config(\.lock)?$/;
/** It would go on in the background, after the copy is gone. */
const NO_UPKEEP = "'gc.auto'='0' 'maintenance.auto'='false'";

/** The copy lies in a folder of links, which git is told is the one that the repository's worktrees share. */
export async function runWithShadowConfig(git: RealGit, common: string): Promise<number> {
  const shadow = mkdtempSync(join(tmpdir(), "git-config-"));
  const wrappers = `${shadow}-hooks`;
  const made = MADE_FOLDERS.map((name) => join(common, name)).filter((path) => mkdirSync(path, { recursive: true }));
  try {
    const names = [...new Set([...readdirSync(common), ...MADE_FILES])].filter((name) => !CONFIG.test(name));
    for (const name of names) symlinkSync(join(common, name), join(shadow, name));
    const config = join(shadow, "config");
    copyFileSync(join(common, "config"), config);
    const before = settingsIn(config, git);
    const own = process.env.GIT_CONFIG_PARAMETERS;
    const settings = [own, git.subcommand === "config" ? "" : NO_UPKEEP, wrapHooks(git, wrappers)];
    const code = await git.run({
      GIT_COMMON_DIR: shadow,
      GIT_CONFIG_PARAMETERS: settings.filter(Boolean).join(" "),
      PI_RIG_GIT_PARAMETERS: own,
    });
    bringBack(shadow, common);
    const changes = difference(before, settingsIn(config, git));
    const saved = changes.length > 0 ? await callPi({ action: "config", folder: common, changes }) : 0;
    if (saved && git.subcommand !== "config") console.error("pi-rig sandbox: git has done the rest of its work.");
    return code || saved;
  } finally {
    for (const path of [shadow, wrappers]) rmSync(path, { recursive: true, force: true });
    for (const path of made) attempt(() => rmdirSync(path));
  }
}

/** What git did to the links themselves, and not through them: a renamed branch replaces `HEAD`. */
function bringBack(shadow: string, common: string): void {
  const entries = disk.entries(shadow);
  for (const { name, kind } of entries) {
    if (kind !== "link" && !CONFIG.test(name)) cpSync(join(shadow, name), join(common, name), { recursive: true });
  }
  const removed = MADE_FILES.filter((file) => !entries.some(({ name }) => name === file));
  for (const name of removed) rmSync(join(common, name), { force: true });

  for (const name of disk.list(join(common, "worktrees"))) {
    const own = join(common, "worktrees", name);
    const pointer = resolve(own, textOf(join(own, "gitdir")));
    if (textOf(pointer).includes(shadow)) writeFileSync(pointer, `gitdir: ${own}\n`);
  }
}

function textOf(path: string): string {
  return attempt(() => readFileSync(path, "utf8").trim()) ?? "";
}

function settingsIn(file: string, git: RealGit): Map<string, string[]> {
  const listed = git.ask("config", "--file", file, "--list", "-z");
  if (listed === undefined) throw new Error("git's config cannot be read, so no change to it was saved");
  const settings = new Map<string, string[]>();
  for (const item of listed.split("\0").filter(Boolean)) {
    // A key by itself means true.
    const [, key = "", value = "true"] = /^([^\n]*)(?:\n(.*))?$/s.exec(item) ?? [];
    settings.set(key, [...(settings.get(key) ?? []), value]);
  }
  return settings;
}

function difference(before: Map<string, string[]>, after: Map<string, string[]>): Change[] {
  const keys = [...new Set([...before.keys(), ...after.keys()])];
  const changed = keys.filter((key) => JSON.stringify(before.get(key)) !== JSON.stringify(after.get(key)));
  return changed.map((key) => [key, after.get(key) ?? []]);
}
