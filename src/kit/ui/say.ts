import { writeSync } from "node:fs";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";

/** Shows a command's result or a notice in every mode. Without a UI, only results reach `pi -p`'s stdout. */
export function say(ctx: ExtensionContext, text: string, level: "info" | "warning" | "error" = "info"): void {
  if (ctx.hasUI) ctx.ui.notify(text, level);
  // By descriptor, because Pi redirects process.stdout to stderr in these modes.
  else if (ctx.mode === "print" && level === "info") writeSync(1, `${text}\n`);
  else process.stderr.write(`${text}\n`);
}
