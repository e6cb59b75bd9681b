// Pi's summary leaves only a paraphrase of a skill, so the ones in use come back whole.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { CHARS_PER_TOKEN } from "../../kit/output/text.ts";
import { sessionWriter } from "../../kit/pi-internals/session-writes.ts";
import { readPrompt } from "../../kit/storage/paths.ts";
import { findWhole, inContext, onBranch, withPlaces, wrap } from "./blocks.ts";
import { invoke } from "./invocation.ts";
import type { Loader } from "./loader.ts";

const MESSAGE_TYPE = "rig:skill";
/** Shares of the window. Without them, what comes back could bring on the next compaction. */
const ACTIVE_SHARE = 0.25;
const TOTAL_SHARE = 0.05;

export async function restoreSkills(loader: Loader, ctx: ExtensionContext): Promise<void> {
  const present = inContext(ctx);
  const earlier = onBranch(ctx).reverse();
  const windowChars = (ctx.model?.contextWindow ?? 0) * CHARS_PER_TOKEN;
  const blocks: string[] = [];
  const leftOut: string[] = [];
  let size = 0;
  for (const [position, skill] of loader.loaded(ctx).entries()) {
    if (present.some((text) => findWhole(skill, text) !== undefined)) continue;
    // As first delivered, so that its commands do not run again.
    const inner =
      earlier.map((text) => findWhole(skill, text)).find(Boolean) ??
      withPlaces(skill, await invoke(loader.host, skill, { wasNamed: false }, ctx), ctx);
    if (size + inner.length > windowChars * (position === 0 ? ACTIVE_SHARE : TOTAL_SHARE)) leftOut.push(skill.name);
    else {
      blocks.push(wrap(skill, inner, "compaction"));
      if (position > 0) size += inner.length;
    }
  }
  const content = [
    ...(blocks.length > 0 ? [readPrompt("skills/restored"), ...blocks] : []),
    ...(leftOut.length > 0 ? [readPrompt("skills/left-out", { names: leftOut.join(", ") })] : []),
  ].join("\n");
  if (!content) return;
  const details = { version: 1 };
  const message = { customType: MESSAGE_TYPE, content, display: false, details };
  if (ctx.isIdle()) loader.host.pi.sendMessage(message, { triggerTurn: false });
  else sessionWriter(ctx).appendCustomMessageEntry(MESSAGE_TYPE, content, false, details);
}
