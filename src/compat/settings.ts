import { Type } from "typebox";
import type { SettingsOf } from "../kit/feature.ts";

const choice = (agent: string) =>
  Type.Union([Type.Literal("ask"), Type.Boolean()], {
    description: `Use ${agent}'s files. "ask": a project's apply, and those in your home folder are offered once.`,
  });

// The return type is the schema itself, from which the settings type is derived.
export function compatSchema() {
  return { claude: choice("Claude Code"), codex: choice("Codex") };
}

export type CompatSettings = SettingsOf<ReturnType<typeof compatSchema>>;
