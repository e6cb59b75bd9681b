import type { ExtensionAPI, ExtensionContext, InputEventResult } from "@earendil-works/pi-coding-agent";
import { say } from "../ui/say.ts";

/**
 * For a name that the rig answers without registering it. What to do with the typed text if the user has something of
 * that name, which then wins; otherwise undefined.
 */
export function usersOwn(pi: ExtensionAPI, text: string, ctx: ExtensionContext): InputEventResult | undefined {
  const [typed = ""] = text.slice(1).split(/\s/, 1);
  const names = pi.getCommands().map(({ name }) => name);
  if (names.includes(typed)) return { action: "continue" };
  if (names.includes(`skill:${typed}`)) return { action: "transform", text: `/skill:${text.slice(1)}` };
  // Pi numbers a name that two packages register.
  const numbered = names.filter((name) => name.replace(/:\d+$/, "") === typed).map((name) => `/${name}`);
  if (numbered.length === 0) return undefined;
  say(ctx, `Several packages have /${typed}. Use ${numbered.join(" or ")}.`, "warning");
  return { action: "handled" };
}
