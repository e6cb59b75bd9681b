import { type TArray, type TString, Type } from "typebox";
import type { SettingsOf } from "../kit/feature.ts";
import {
  BUILT_IN_MODES,
  EDIT_LEVELS,
  findMode,
  NETWORK_POLICIES,
  NETWORK_SETTINGS,
  type NetworkSetting,
  SHELL_LEVELS,
} from "./modes.ts";

export const RULE_KINDS = [
  "tool",
  "command",
  "path",
  "read",
  "write",
  "host",
  "host-read",
  "private-host",
  "use",
  "env",
  "registry",
  "socket",
  "git",
  "outside",
] as const;
export type RuleKind = (typeof RULE_KINDS)[number];

function rules(description: string): TArray<TString> {
  return Type.Array(Type.String({ pattern: `^(${RULE_KINDS.join("|")}): *\\S` }), { description });
}

function strings(description: string): TArray<TString> {
  return Type.Array(Type.String({ minLength: 1 }), { description });
}

// The return type is the schema itself, from which the settings type is derived.
export function guardSchema() {
  const customMode = Type.Object(
    {
      extends: Type.Enum(BUILT_IN_MODES),
      summary: Type.Optional(Type.String()),
      edit: Type.Optional(Type.Enum(EDIT_LEVELS)),
      shell: Type.Optional(Type.Enum(SHELL_LEVELS)),
      network: Type.Optional(Type.Enum(NETWORK_POLICIES)),
      allow: Type.Optional(rules("Allowed in this mode.")),
      ask: Type.Optional(rules("Asks in this mode.")),
      deny: Type.Optional(rules("Refused in this mode.")),
    },
    { additionalProperties: false },
  );
  return {
    mode: Type.String({ description: `The mode of a new session: ${BUILT_IN_MODES.join(", ")} or one of your own.` }),
    network: Type.Enum(NETWORK_SETTINGS, { description: "The network policy of a new session." }),
    allow: rules('What needs no question, such as "command:npm test *" or "host:example.com".'),
    ask: rules("What always asks."),
    deny: rules("What is refused in every mode."),
    folders: strings("Folders that count as part of the project."),
    modes: Type.Record(Type.String(), customMode, { description: "Your own modes, by name." }),
    cycle: strings("The modes that /perm cycle steps through."),
    sandbox: Type.Boolean({ description: "Off: build behaves like smart." }),
    keepEnv: strings("Variables that sandboxed commands receive although they look like secrets."),
  };
}

export type GuardSettings = SettingsOf<ReturnType<typeof guardSchema>>;

export const GUARD_DEFAULTS: GuardSettings = {
  mode: "build",
  network: "auto",
  allow: [],
  ask: [],
  deny: [],
  folders: [],
  modes: {},
  cycle: ["build", "smart", "reader", "plan"],
  sandbox: true,
  keepEnv: [],
};

/** For each mode, those that allow nothing unasked that it would not. */
const STRICTER: Record<string, string[]> = {
  reader: ["paranoid"],
  plan: ["paranoid"],
  smart: ["paranoid", "reader"],
  build: ["paranoid", "reader", "smart", "plan"],
  yolo: ["paranoid", "reader", "smart", "plan", "build"],
};

export function isNoLooserMode(typed: string, ownTyped: string): boolean {
  const wanted = findMode(typed);
  const own = findMode(ownTyped);
  if (!wanted || !own || (wanted.outside && !own.outside)) return false;
  return wanted.base === own.base || Boolean(STRICTER[own.base]?.includes(wanted.base));
}

export function isNoLooserNetwork(wanted: NetworkSetting, own: NetworkSetting): boolean {
  return wanted === own || wanted === "deny-all" || (wanted === "ask-all" && own !== "deny-all");
}

/** A project adds to the user's lists and never removes from them. */
export function mergeProject(user: GuardSettings, project: Partial<GuardSettings>): GuardSettings {
  const merged = { ...user, ...project, modes: { ...project.modes, ...user.modes } };
  for (const key of ["allow", "ask", "deny", "folders", "keepEnv"] as const) {
    merged[key] = [...user[key], ...(project[key] ?? [])];
  }
  return merged;
}

export function hasRules({ allow, ask, deny, modes }: GuardSettings): boolean {
  return allow.length + ask.length + deny.length + Object.keys(modes).length > 0;
}
