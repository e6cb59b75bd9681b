import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Lifetime } from "../../kit/lifetime.ts";
import { say } from "../../kit/say.ts";
import { errorMessage, isRecord, oneLine } from "../../kit/text.ts";
import { askForTitle } from "../side-request.ts";

const ENTRY = "rig:auto-name";

export async function nameSession(pi: ExtensionAPI, lifetime: Lifetime, ctx: ExtensionContext): Promise<void> {
  if (pi.getSessionName() || autoName(ctx)) return;
  try {
    const { title, label } = await askForTitle(pi, ctx, lifetime.signal);
    // The user may have named it meanwhile.
    if (pi.getSessionName()) return;
    pi.appendEntry(ENTRY, { version: 1, title, label });
    pi.setSessionName(title);
  } catch (error) {
    if (lifetime.ctx) say(ctx, `The session was not named: ${errorMessage(error)}. Use /session-name.`, "warning");
  }
}

export function labelTab(pi: ExtensionAPI, ctx: ExtensionContext): void {
  const { TERM_PROGRAM, TERM, GHOSTTY_RESOURCES_DIR, GHOSTTY_BIN_DIR } = process.env;
  const isGhostty = TERM_PROGRAM === "ghostty" || TERM === "xterm-ghostty" || GHOSTTY_RESOURCES_DIR || GHOSTTY_BIN_DIR;
  const name = pi.getSessionName();
  if (!name || !isGhostty || !process.stdout.isTTY) return;
  const auto = autoName(ctx);
  const label = auto?.title === name && auto.label ? String(auto.label) : name.split(/\s+/).slice(0, 4).join(" ");
  process.stdout.write(`\x1b]2;${oneLine(label)}\x07`);
}

function autoName({ sessionManager }: ExtensionContext): Record<string, unknown> | undefined {
  const entry = sessionManager.getEntries().find((found) => found.type === "custom" && found.customType === ENTRY);
  return entry?.type === "custom" && isRecord(entry.data) ? entry.data : undefined;
}
