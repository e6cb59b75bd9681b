import type { SettingsFileScope } from "../../kit/settings/settings.ts";
import { fromPermissionModes, fromProjectPermissionModes } from "./permission-modes.ts";
import { fromAllowlist, fromSafeMode } from "./safe-mode.ts";
import { fromFavourites, fromPresets, fromQuotaStatus, fromStatusBar, fromZentui } from "./screen.ts";
import { type Content, renameKeys, type Translation } from "./translation.ts";

export interface Source {
  scope: SettingsFileScope;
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

const fromFocus = renameKeys({ enabled: "focus.on", width: "focus.width", bias: "focus.bias" });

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
  { scope: "user", file: "space.dector-switch-thinking.json", translate: fromFavourites },
  { scope: "user", file: "model-presets.json", translate: fromPresets },
  {
    scope: "user",
    file: process.env.PI_FOCUS_MODE_STATE_PATH || "space.dector-focus-mode.json",
    translate: (content) => fromFocus({ enabled: true, ...content }),
  },
  { scope: "user", file: "status-bar.json", translate: fromStatusBar },
  { scope: "user", file: "rose-cyberdeck-zentui.json", translate: fromZentui },
  { scope: "user", file: "rem-cyberdeck-zentui.json", translate: fromZentui },
  { scope: "user", file: "pi-quota-status/config.json", translate: fromQuotaStatus },
  { scope: "project", file: "memory/safe-mode/smart-allowlist.json", translate: fromAllowlist },
  { scope: "project", file: "permission-mode.json", translate: fromProjectPermissionModes },
  { scope: "project", file: "aili-compact.jsonc", translate: fromCompact },
];
