import type { BuildSystemPromptOptions, ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Kit } from "../kit/owners/kit.ts";
import type { AgentSettings } from "./settings.ts";

/** The parent Pi session, as the children need it. */
export interface ParentSession {
  pi: ExtensionAPI;
  kit: Kit;
  settings: AgentSettings;
  /** What the parent's system prompt was last built from: project instructions and skills. */
  promptOptions?: BuildSystemPromptOptions;
}

export function parentContext({ kit }: ParentSession): ExtensionContext {
  const { ctx } = kit.lifetime;
  if (!ctx) throw new Error("The Pi session has ended.");
  return ctx;
}
