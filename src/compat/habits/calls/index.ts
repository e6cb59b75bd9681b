import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Kit } from "../../../kit/owners/kit.ts";
import { restoreWritten } from "../../../kit/owners/signed-reply.ts";
import { lazy } from "../../../kit/process/lazy.ts";
import { renderersFor } from "./rendering.ts";

export function mendCalls(pi: ExtensionAPI, kit: Kit): void {
  const mending = lazy(async () => new (await import("./mending.ts")).Mending(pi, kit.tools));

  pi.registerToolRenderer((name, next) => renderersFor(name, next(), kit.tools, kit.settings.cwd));
  kit.calls.inEachSession((session) => {
    session.on("message_end", async ({ message }, ctx) => {
      if (message.role !== "assistant" || !message.content.some(({ type }) => type === "toolCall")) return undefined;
      return { message: (await mending()).mendReply(message, session, ctx) };
    });
    session.on("context_with_system", ({ messages }) => restoreWritten(messages));
  });
  kit.onCall("rewrite", async (call) => (call.origin === "tool" ? (await mending()).admit(call) : undefined));
  kit.onResult("rewrite", async (call, { isError }) => {
    if (call.tool !== "edit" || !isError || !(await mending()).isPiTool(call)) return undefined;
    return (await import("./replace-all.ts")).replaceAll(call);
  });
  kit.onResult("allowed", async (call, result) => (await mending()).addNotes(call, result));
}
