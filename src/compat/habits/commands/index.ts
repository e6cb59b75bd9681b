// These are not registered with Pi, whose commands would win over a user's prompt template or skill of the same name.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Kit } from "../../../kit/owners/kit.ts";
import { lazy } from "../../../kit/process/lazy.ts";
import { completeHabits } from "./completion.ts";
import { greet } from "./greeting.ts";
import type { Handover } from "./switch-on.ts";

/** At module level, since switching a feature on reloads the session. */
const handover: Handover = {};

export function answerCommands(pi: ExtensionAPI, kit: Kit): void {
  const load = lazy(async () => new (await import("./typed.ts")).TypedCommands(pi, kit, handover));

  pi.on("input", async ({ text }, ctx) =>
    /^\/[\w:-]+(\s|$)/.test(text) ? (await load()).answer(text, ctx) : undefined,
  );
  kit.commands.offerMissing = async (line, ctx) => (await load()).offer(line, ctx);
  pi.on("session_start", ({ reason }, ctx) => {
    const { waiting } = handover;
    handover.waiting = undefined;
    if (waiting && reason === "reload" && kit.loaded.has(waiting.feature)) {
      kit.lifetime.after(0, () => kit.commands.dispatch(waiting.line, ctx));
    }
    if (ctx.mode !== "tui") return;
    ctx.ui.addAutocompleteProvider((base) => completeHabits(base, load));
    if (reason === "startup") greet(pi, kit, ctx);
  });
}
