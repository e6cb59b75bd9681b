// Finds Codex's set-up, weakest first. Pi itself reads the skills that they share.
import { join } from "node:path";
import type { Origin } from "../../kit/ports/set-up.ts";
import { disk } from "../../kit/process/disk.ts";
import { parseToml } from "../../kit/settings/toml.ts";
import { addCodexRules } from "../permissions/codex.ts";
import { homeFolder, projectFolders } from "../places.ts";
import { type Findings, stringsIn } from "./pieces.ts";
import { addServers } from "./servers.ts";

const USED_KEYS = ["mcp_servers", "hooks", "project_doc_fallback_filenames", "projects", "notice"];

export function findCodex(found: Findings, cwd: string): void {
  const home = homeFolder("codex");
  addFolder(found, "home", home);
  for (const folder of projectFolders(cwd)) addFolder(found, "project", join(folder, ".codex"));
  if (["AGENTS.override.md", "AGENTS.md"].some((name) => disk.kind(join(home, name)))) {
    found.add({ dialect: "codex", scope: "home", path: home }, { kind: "instructions" });
  }
}

function addFolder(found: Findings, scope: Origin["scope"], folder: string): void {
  if (!disk.kind(folder)) return;
  const at = (...route: string[]): Origin => ({ dialect: "codex", scope, path: join(folder, ...route) });
  found.addFolder(at("prompts"), "commands");
  found.addFolder(at("skills"), "skills");
  found.addFolder(at("agents"), "agents");
  for (const name of disk
    .list(join(folder, "rules"))
    .filter((one) => one.endsWith(".rules"))
    .sort()) {
    addCodexRules(found, at("rules", name));
  }

  const { hooks, description: _description, ...misplaced } = found.read(at("hooks.json").path);
  const events = Object.keys(misplaced).join(", ");
  if (events) found.noteGrave(at("hooks.json").path, events, 'Events belong inside "hooks".');
  if (hooks !== undefined) found.add(at("hooks.json"), { kind: "hooks", events: hooks });
  const origin = at("config.toml");
  const config = found.read(origin.path, parseToml);
  found.noteUnused(origin.path, config, USED_KEYS);
  if (config.hooks !== undefined) found.add(origin, { kind: "hooks", events: config.hooks });
  addServers(found, origin, config.mcp_servers);
  found.fallbackNames.push(...stringsIn(config.project_doc_fallback_filenames).filter((name) => !/[\\/]/.test(name)));
}
