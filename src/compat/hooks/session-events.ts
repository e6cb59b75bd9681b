// SessionStart, UserPromptSubmit, PreCompact and SessionEnd.
import { randomUUID } from "node:crypto";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type {
  ExtensionAPI,
  ExtensionContext,
  InputEvent,
  InputEventResult,
  SessionBeforeCompactEvent,
  SessionShutdownEvent,
  SessionStartEvent,
} from "@earendil-works/pi-coding-agent";
import type { Kit } from "../../kit/owners/kit.ts";
import { disk } from "../../kit/process/disk.ts";
import { privateTempDir } from "../../kit/storage/paths.ts";
import { blocksOf, contextOf, haltOf, messageOf } from "./notes.ts";
import type { Occasion, Reply, Runner } from "./runner.ts";

const MAX_EXPORT_BYTES = 64 * 1024;
const END_REASONS = { quit: "prompt_input_exit", new: "clear", resume: "resume", fork: "other" };

/** At module level, since `/reload` neither starts nor ends a session: it runs only hooks that are new. */
const started = { hooks: new Set<string>(), exports: new Set<string>() };

export class SessionEvents {
  readonly #pi: ExtensionAPI;
  readonly #kit: Kit;
  readonly #runner: Runner;
  /** Pi's start does not wait for SessionStart, but its first prompt does. */
  #opening: Promise<string[]> | undefined;
  readonly #openingStop = new AbortController();
  #promptNotes: string[] = [];

  constructor(pi: ExtensionAPI, kit: Kit, runner: Runner) {
    this.#pi = pi;
    this.#kit = kit;
    this.#runner = runner;
    pi.on("before_agent_start", async () => {
      const notes = [...(await this.#takeOpening()), ...this.#promptNotes.splice(0)];
      return notes.length > 0 ? { message: messageOf(notes) } : undefined;
    });
    pi.on("session_compact", async (_event, ctx) => this.#send(await this.#open("compact", ctx)));
    pi.on("session_shutdown", (event, ctx) => this.#end(event, ctx));
  }

  get shellPrefix(): string | undefined {
    return [...started.exports].join("\n") || undefined;
  }

  start({ reason }: SessionStartEvent, ctx: ExtensionContext): void {
    const hasHistory = ctx.sessionManager.getBranch().some(({ type }) => type === "message");
    const source = reason === "new" ? "clear" : reason === "fork" ? "fork" : hasHistory ? "resume" : "startup";
    this.#opening = this.#open(source, ctx, { done: started.hooks, signal: this.#openingStop.signal }).catch(
      (error: unknown) => {
        this.#kit.lifetime.background(() => Promise.reject(error));
        return [];
      },
    );
  }

  async prompt({ text, source, streamingBehavior }: InputEvent, ctx: ExtensionContext): Promise<InputEventResult> {
    // Before the prompt, so that going back to the prompt keeps it.
    this.#send(await this.#takeOpening());
    this.#promptNotes = [];
    if (source !== "extension") this.#runner.background.wakes = 0;
    if (!streamingBehavior) this.#runner.turnId = randomUUID();
    const replies = await this.#runner.fire({ event: "UserPromptSubmit", ctx, fields: { prompt: text } });
    if (!this.#kit.lifetime.ctx) return { action: "handled" };
    if (!this.#isHeldUp(replies, "The prompt was not sent.")) {
      if (ctx.isIdle()) this.#promptNotes = contextOf(replies);
      else this.#send(contextOf(replies));
      return { action: "continue" };
    }
    if (!ctx.hasUI) process.exitCode = 1;
    if (source === "interactive" && ctx.mode === "tui" && !ctx.ui.getEditorText()) ctx.ui.setEditorText(text);
    return { action: "handled" };
  }

  async beforeCompaction(
    event: SessionBeforeCompactEvent,
    ctx: ExtensionContext,
  ): Promise<{ cancel: true } | undefined> {
    const trigger = event.reason === "manual" ? "manual" : "auto";
    const fields = { trigger, custom_instructions: event.customInstructions ?? "" };
    const { signal } = event;
    const replies = await this.#runner.fire({ event: "PreCompact", ctx, subject: { name: trigger }, fields, signal });
    return this.#isHeldUp(replies, "Nothing was compacted.") ? { cancel: true } : undefined;
  }

  /** If it is, the user is told the `upshot` and why. */
  #isHeldUp(replies: Reply[], upshot: string): boolean {
    const reasons = [...blocksOf(replies, "Blocked by"), haltOf(replies)].filter(Boolean);
    if (reasons.length === 0 && !replies.some(({ isStopped }) => isStopped)) return false;
    this.#runner.tell(`${upshot} ${reasons.join("\n")}`.trim());
    return true;
  }

  /** Returns what the hooks have for the model. */
  async #open(source: string, ctx: ExtensionContext, more?: Pick<Occasion, "done" | "signal">): Promise<string[]> {
    const fields = { source, model: ctx.model?.id };
    const occasion: Occasion = { event: "SessionStart", ctx, subject: { name: source }, fields, ...more };
    const hooks = this.#runner.hooksFor(occasion);
    if (hooks.length === 0) return [];
    const file = join(privateTempDir("hooks"), `${randomUUID()}.sh`);
    writeFileSync(file, "", { mode: 0o600 });
    try {
      const replies = await this.#runner.fire({ ...occasion, env: { CLAUDE_ENV_FILE: file } }, hooks);
      this.#runner.tellIgnored(replies);
      this.#keepExports(disk.bytes(file, 0, MAX_EXPORT_BYTES + 1) ?? Buffer.alloc(0));
      return contextOf(replies);
    } finally {
      rmSync(file, { force: true });
    }
  }

  #keepExports(lines: Buffer): void {
    if (this.#kit.lifetime.signal.aborted || lines.length === 0) return;
    if (lines.length <= MAX_EXPORT_BYTES) started.exports.add(lines.toString().trimEnd());
    else this.#runner.tell("CLAUDE_ENV_FILE has over 64 KB, so commands do not get it. Export less in SessionStart.");
  }

  async #takeOpening(): Promise<string[]> {
    const opening = this.#opening;
    if (!opening) return [];
    // Only now does Escape mean the hook, and not a dialog or a menu.
    const notes = await this.#runner.progress.during("SessionStart hook", true, (escaped) => {
      escaped.addEventListener("abort", () => this.#openingStop.abort());
      return opening;
    });
    this.#opening = undefined;
    return notes.splice(0);
  }

  #send(notes: string[]): void {
    if (notes.length > 0 && this.#kit.lifetime.ctx) this.#pi.sendMessage(messageOf(notes), { triggerTurn: false });
  }

  async #end({ reason: why }: SessionShutdownEvent, ctx: ExtensionContext): Promise<void> {
    const { background } = this.#runner;
    background.closing = ctx;
    const finish = async (reason: string): Promise<void> => {
      const occasion: Occasion = { event: "SessionEnd", ctx, subject: { name: reason }, fields: { reason } };
      this.#runner.tellIgnored(await this.#runner.fire(occasion));
    };
    if (why !== "reload") for (const kept of Object.values(started)) kept.clear();
    const reason = why === "reload" ? undefined : why === "quit" && !ctx.hasUI ? "other" : END_REASONS[why];
    await Promise.all([reason && finish(reason), background.end()]).finally(() => {
      background.closing = undefined;
    });
  }
}
