import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { errorMessage, textOf } from "../../kit/output/text.ts";
import { timeStamp } from "../../kit/output/time-stamp.ts";
import { writeAtomically } from "../../kit/storage/files.ts";
import { resolvePath } from "../../kit/storage/resolve-path.ts";
import { say } from "../../kit/ui/say.ts";

export async function saveLastReply(typed: string, ctx: ExtensionContext): Promise<void> {
  const reply = ctx.sessionManager
    .getBranch()
    .map((entry) =>
      entry.type === "message" && entry.message.role === "assistant" ? textOf(entry.message.content) : "",
    )
    .findLast((text) => text.trim());
  if (!reply) throw new Error("There is no reply to save yet.");
  const named = resolvePath(typed.replace(/^(["'])(.*)\1$/, "$2") || ".", ctx.cwd);
  const isFolder = typed.endsWith("/") || statSync(named, { throwIfNoEntry: false })?.isDirectory();
  const path = isFolder ? join(named, `pi-${timeStamp()}.md`) : named;
  if (existsSync(path)) {
    if (!ctx.hasUI) throw new Error(`${path} exists, and there is no UI to ask in. Name another file.`);
    if (!(await ctx.ui.confirm("Overwrite this file?", path))) return say(ctx, "Nothing was saved.");
  }
  await writeAtomically(path, `${reply.trimEnd()}\n`).catch((error: unknown) => {
    throw new Error(`Cannot save to ${path}: ${errorMessage(error)}. Name another place.`);
  });
  say(ctx, `Saved to ${path}.`);
}
