import { spawn } from "node:child_process";
import { pathToFileURL } from "node:url";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { clip, oneLine, plural } from "../../kit/output/text.ts";
import { findProgram } from "../../kit/process/processes.ts";
import { pick } from "../../kit/ui/pick.ts";
import { say } from "../../kit/ui/say.ts";
import { clearCache, exportPreview } from "./export.ts";
import type { PreviewSettings } from "./settings.ts";
import { fileSource, repliesOf, type Source, textSource } from "./source.ts";

const VIEWS = ["terminal", "browser", "pdf"] as const;
const FLAG = /(?:^|\s)--([\w-]+)(?=\s|$)/g;

type View = (typeof VIEWS)[number];

export async function runPreview(
  usualView: View,
  args: string,
  ctx: ExtensionContext,
  settings: PreviewSettings,
  signal: AbortSignal,
): Promise<void> {
  const flags = [...args.matchAll(FLAG)].map(([, name = ""]) => name.toLowerCase());
  const unknown = flags.find((name) => ![...VIEWS, "pick", "file"].includes(name));
  if (unknown) throw new Error(`There is no --${unknown}. Use /preview [file | --pick] [--browser | --pdf].`);
  const view = VIEWS.find((name) => flags.includes(name)) ?? usualView;
  if (view === "terminal" && ctx.mode !== "tui") {
    throw new Error("/preview needs Pi's terminal. Use /preview-browser or /preview-pdf.");
  }
  const path = args
    .replace(FLAG, "")
    .trim()
    .replace(/^(@?)(["'])(.*)\2$/, "$3");
  const source = path ? await fileSource(path, ctx.cwd) : await replySource(ctx, flags.includes("pick"));
  if (!source) return;
  if (view === "terminal") return (await import("./terminal/pager.ts")).showInTerminal(source, ctx);

  if (view === "pdf" && ctx.hasUI) say(ctx, "Making the PDF…");
  const format = view === "pdf" ? "pdf" : "html";
  const { path: file, notes } = await exportPreview(source, format, { settings, ctx, signal });
  const isOpening = ctx.hasUI && openOnDesktop(file);
  say(ctx, [isOpening ? `Opening ${pathToFileURL(file)}` : `Saved to ${file}`, ...notes.map(oneLine)].join("\n"));
}

async function replySource(ctx: ExtensionContext, mayPick: boolean): Promise<Source | undefined> {
  const replies = repliesOf(ctx);
  if (mayPick && !ctx.hasUI) throw new Error("--pick needs a UI. Leave it out for the last reply, or name a file.");
  const labels = replies.map((reply, index) => `${index + 1}. ${clip(oneLine(reply.slice(0, 500)), 100)}`);
  const reply = replies[mayPick ? ((await pick(ctx, "Preview which reply? The newest is first.", labels)) ?? -1) : 0];
  return reply ? textSource("Reply", reply, ctx.cwd) : undefined;
}

/** False where there is no desktop, on which xdg-open would start a text browser behind Pi's screen. */
function openOnDesktop(path: string): boolean {
  const { DISPLAY, WAYLAND_DISPLAY, WSL_DISTRO_NAME } = process.env;
  const isMac = process.platform === "darwin";
  const opener = (isMac || DISPLAY || WAYLAND_DISPLAY || WSL_DISTRO_NAME) && findProgram(isMac ? "open" : "xdg-open");
  if (!opener) return false;
  // Not in one of our process groups: the user's browser must outlive Pi.
  spawn(opener, [path], { stdio: "ignore", detached: true, cwd: "/" })
    .on("error", () => {})
    .unref();
  return true;
}

export async function runClearCache(ctx: ExtensionContext): Promise<void> {
  say(ctx, `Removed ${plural(await clearCache(), "cached preview")}.`);
}
