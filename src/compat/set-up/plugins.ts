// The Claude Code plugins that are installed and switched on.
import { join, resolve } from "node:path";
import { isRecord } from "../../kit/output/text.ts";
import type { Origin, Plugin } from "../../kit/ports/set-up.ts";
import { disk } from "../../kit/process/disk.ts";
import { isWithin } from "../../kit/storage/paths.ts";
import { statePath } from "../../kit/storage/store.ts";
import { homeFolder } from "../places.ts";
import { type Findings, stringsIn } from "./pieces.ts";
import { addServers } from "./servers.ts";

/** By `plugin@marketplace`, with the settings file that decided. */
export type PluginChoices = Map<string, PluginChoice>;

interface PluginChoice {
  isOn: boolean;
  origin: Origin;
  /** A project switches it off, which must not reach the user's hooks: they may be guards. */
  isOnlyHooks?: boolean;
}

const UNUSED_PARTS = [".lsp.json", "bin", "output-styles"];

export function addPlugins(found: Findings, choices: PluginChoices, projectFolders: string[]): void {
  const chosen = [...choices].filter(([, { isOn }]) => isOn);
  if (chosen.length === 0) return;
  const { plugins } = found.read(join(homeFolder("claude"), "plugins", "installed_plugins.json"));
  for (const [id, { origin, isOnlyHooks }] of chosen) {
    const installs = [isRecord(plugins) ? plugins[id] : []].flat().filter(isRecord);
    const here = installs.find(({ projectPath }) => projectFolders.includes(String(projectPath)));
    const root = (here ?? installs.find(({ projectPath }) => projectPath === undefined))?.installPath;
    if (typeof root !== "string" || disk.kind(root) !== "folder") {
      found.note(origin.path, `the plugin ${id}`, "It is not installed for this project. Install it in Claude Code.");
      continue;
    }
    const first = found.pieces.length;
    addPlugin(found, id, root);
    if (isOnlyHooks) {
      found.pieces.push(...found.pieces.splice(first).filter(({ kind }) => kind === "hooks"));
      found.note(origin.path, `the plugin ${id}`, "The project switches it off, but cannot switch off its hooks.");
    }
    for (const piece of found.pieces.slice(first)) piece.isChosenByProject = origin.scope === "project";
  }
}

function addPlugin(found: Findings, id: string, root: string): void {
  const manifestPath = join(root, ".claude-plugin", "plugin.json");
  const manifest = found.read(manifestPath);
  const name = typeof manifest.name === "string" ? manifest.name : id.replace(/@[^@]*$/, "");
  // Claude Code's own folder is never written.
  const plugin: Plugin = { name, root, data: statePath("plugin-data", id.replace(/[^\w-]/g, "-")) };
  const originOf = (path: string): Origin => ({ dialect: "claude", scope: "home", path, plugin });
  const pathsOf = (key: string, usual: string): string[] => {
    const named = [usual, ...stringsIn(manifest[key])].map((route) => resolve(root, route));
    for (const path of named.filter((one) => !isWithin(root, one))) {
      found.note(manifestPath, `${key}: ${path}`, "It lies outside the plugin, so it is not read.");
    }
    return [...new Set(named)].filter((path) => isWithin(root, path));
  };

  for (const kind of ["commands", "skills", "agents"] as const) {
    for (const path of pathsOf(kind, kind)) found.addFolder(originOf(path), kind);
  }
  /** Each is in a file, or stands in the manifest itself. */
  const partsOf = (key: "hooks" | "mcpServers", usual: string): [Origin, unknown][] => {
    const inFiles = pathsOf(key, usual).map((path): [string, unknown] => [path, found.read(path)]);
    const parts = [...inFiles, [manifestPath, manifest[key]] as const];
    return parts.flatMap(([path, value]): [Origin, unknown][] =>
      isRecord(value) && Object.keys(value).length > 0 ? [[originOf(path), value[key] ?? value]] : [],
    );
  };
  for (const [origin, events] of partsOf("hooks", "hooks/hooks.json")) found.add(origin, { kind: "hooks", events });
  for (const [origin, servers] of partsOf("mcpServers", ".mcp.json")) addServers(found, origin, servers);
  for (const part of UNUSED_PARTS.filter((one) => disk.kind(join(root, one)))) {
    found.note(join(root, part), `part of the plugin ${name}`, "No effect in Pi.");
  }
}
