// pnpm moves its store into the project when it cannot link from the usual one, as it cannot across mounts.
// It would then refuse a project that was installed outside, and the user's pnpm one that was installed inside.
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../../kit/process/disk.ts";
import type { Outline, Situation } from "../policy/types.ts";
import type { Variables } from "./environment.ts";
import { topOf } from "./plan/project.ts";

const RECORDED_STORE = /^\s*"?storeDir"?: *"?(.*?)\/v\d+"?,?\r?$/m;
const CHOSEN_STORE = /^\s*(store-dir|storeDir)\b/m;

export function pnpmVariables({ steps }: Outline, situation: Situation): Variables {
  const folders = [situation.caller.cwd, topOf(situation)];
  const isNamed = steps.some((step) => /\bpnp[mx]\b/.test(step));
  if (!isNamed && !folders.some((folder) => situation.files.kind(join(folder, "pnpm-lock.yaml")))) return {};
  const store = isChosen(folders, situation) ? undefined : (recordedStore(folders) ?? usualStore(situation));
  if (!store) return {};
  // Before version 11 it reads the second, which npm warns about.
  return { pnpm_config_store_dir: store, ...(isNamed && isOld(folders) ? { npm_config_store_dir: store } : {}) };
}

function isChosen(folders: string[], { places, env }: Situation): boolean {
  const own = [".npmrc", ".config/pnpm/rc", ".config/pnpm/config.yaml"].map((route) => join(places.home, route));
  const projects = folders.flatMap((folder) => [join(folder, ".npmrc"), join(folder, "pnpm-workspace.yaml")]);
  const isSet = Object.keys(env).some((name) => /^p?npm_config_store_dir$/i.test(name));
  return isSet || [...own, ...projects].some((path) => CHOSEN_STORE.test(textOf(path)));
}

function recordedStore(folders: string[]): string | undefined {
  return RECORDED_STORE.exec(recordOf(folders))?.[1];
}

/** Unless the project was installed by a later one, it may be. */
function isOld(folders: string[]): boolean {
  return !/packageManager"?: *"?pnpm@(1[1-9]|[2-9]\d)\./.test(recordOf(folders));
}

function recordOf(folders: string[]): string {
  return folders.map((folder) => textOf(join(folder, "node_modules/.modules.yaml"))).find(Boolean) ?? "";
}

/** On another disk, pnpm keeps a store of its own there. */
function usualStore({ places, env }: Situation): string | undefined {
  const [project, home] = [places.project, places.home].map((path) => attempt(() => statSync(path).dev));
  return project === home ? pnpmStore(places.home, env) : undefined;
}

export function pnpmStore(home: string, { PNPM_HOME, XDG_DATA_HOME }: NodeJS.ProcessEnv): string {
  const usual = join(XDG_DATA_HOME ?? join(home, process.platform === "darwin" ? "Library" : ".local/share"), "pnpm");
  return join(PNPM_HOME ?? usual, "store");
}

function textOf(path: string): string {
  return attempt(() => readFileSync(path, "utf8")) ?? "";
}
