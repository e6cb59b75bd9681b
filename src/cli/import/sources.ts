import type { Scope } from "../../kit/settings/settings.ts";
import { fromPermissionModes, fromProjectPermissionModes } from "./permission-modes.ts";
import { fromAllowlist, fromSafeMode } from "./safe-mode.ts";
import { type Content, renameKeys, type Translation } from "./translation.ts";

export interface Source {
  scope: Scope;
  /** Below the agent dir, or the project's `.pi`. */
  file: string;
  translate(content: Content): Translation;
}

const fromCompact = renameKeys({
  enabled: "context.enabled",
  autoCooling: "context.autoCooling",
  cachePanel: "cache.panel",
  "protection.recentUserMessages": "context.recentUserMessages",
  "protection.tools": "context.protectTools",
  "protection.fileGlobs": "context.protectFiles",
  "experimental.customPrompts": "context.customPrompts",
});

const PROC_KEYS = ["maxProcesses", "logLines", "logBytes", "exitedRetentionMs", "exitedCap"];

/** The other packs' settings files. Where two set the same key, the first wins. */
export const SOURCES: Source[] = [
  { scope: "user", file: "extensions/safe-mode/settings.json", translate: fromSafeMode },
  { scope: "user", file: "permission-mode/permission-mode.json", translate: fromPermissionModes },
  { scope: "user", file: "aili-compact.jsonc", translate: fromCompact },
  {
    scope: "user",
    file: "proc.json",
    translate: renameKeys(Object.fromEntries(PROC_KEYS.map((key) => [key, `proc.${key}`]))),
  },
  { scope: "user", file: "subagent.json", translate: renameKeys({ restrictedAgentPatterns: "agents.restricted" }) },
  { scope: "project", file: "memory/safe-mode/smart-allowlist.json", translate: fromAllowlist },
  { scope: "project", file: "permission-mode.json", translate: fromProjectPermissionModes },
  { scope: "project", file: "aili-compact.jsonc", translate: fromCompact },
];
