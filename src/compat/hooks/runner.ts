// Runs the hooks of one event together, shows what went wrong, and remembers how each ended.
import { randomUUID } from "node:crypto";
import { writeFile } from "node:fs/promises";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { callerOf } from "../../kit/caller.ts";
import { newSpillPath } from "../../kit/output/spill.ts";
import { clip, errorMessage, plainText } from "../../kit/output/text.ts";
import type { Kit } from "../../kit/owners/kit.ts";
import type { Dialect } from "../../kit/ports/set-up.ts";
import { say } from "../../kit/ui/say.ts";
import type { Answer } from "./answer.ts";
import { Background } from "./background.ts";
import type { Hook } from "./definitions.ts";
import type { HookEvent } from "./events.ts";
import type { Subject } from "./matching.ts";
import { Progress } from "./progress.ts";
import type { Table } from "./table.ts";

export interface Occasion {
  event: HookEvent;
  /** The session in which it happens: a child's, or the main one. */
  ctx: ExtensionContext;
  subject?: Subject;
  /** The event's own part of the input. */
  fields: Record<string, unknown>;
  /** Only the hooks from this agent's files. */
  dialect?: Dialect;
  /** Each hook is run only if its key is not in here, and is then added. */
  done?: Set<string>;
  signal?: AbortSignal;
  env?: Record<string, string>;
}

/** Its texts are masked, and short enough to show. */
export interface Reply extends Answer {
  /** Such as "PreToolUse hook `check.sh`". */
  name: string;
  /** The user stopped it before it answered. */
  isStopped?: boolean;
}

export interface Runs {
  count: number;
  failures: number;
  last: { at: number; ms: number; outcome: string };
}

const MAX_TEXT = 10_000;
const PREVIEW = 2000;
const NAME_LENGTH = 80;
const CAN_BLOCK: HookEvent[] = ["PreToolUse", "UserPromptSubmit", "PreCompact", "Stop", "SubagentStop"];
const PERMISSION_MODES: Record<string, string> = {
  plan: "plan",
  smart: "acceptEdits",
  build: "acceptEdits",
  yolo: "bypassPermissions",
};

export class Runner {
  readonly runs = new Map<string, Runs>();
  readonly background: Background;
  /** Codex's hooks tell one prompt's work from the next by it. */
  turnId: string = randomUUID();
  readonly #pi: ExtensionAPI;
  readonly #kit: Kit;
  readonly #table: Table;
  readonly progress: Progress;
  readonly #spent = new Set<string>();

  constructor(pi: ExtensionAPI, kit: Kit, table: Table) {
    this.#pi = pi;
    this.#kit = kit;
    this.#table = table;
    this.progress = new Progress(kit.lifetime);
    this.background = new Background(kit);
  }

  hooksFor({ event, ctx, subject = {}, dialect, done }: Omit<Occasion, "fields">): Hook[] {
    const caller = callerOf(ctx);
    return this.#table.select(event, caller, (hook) => {
      if (this.#spent.has(hook.key) || done?.has(hook.key) || (dialect && dialect !== hook.source.dialect))
        return false;
      const project = caller.child?.root ?? this.#table.projectOf(hook);
      return hook.matches(subject) && (hook.filter?.(subject, { root: project, cwd: project }) ?? true);
    });
  }

  /** Returns the replies of those that are waited for, in the order of their files. */
  async fire(occasion: Occasion, hooks: Hook[] = this.hooksFor(occasion)): Promise<Reply[]> {
    const { event, signal } = occasion;
    for (const { key, once } of hooks) {
      if (once) this.#spent.add(key);
      occasion.done?.add(key);
    }
    const awaited = hooks.filter(({ pace }) => pace === "awaited" || event === "SessionEnd");
    for (const hook of hooks.filter((one) => !awaited.includes(one))) {
      this.background.start(hook, (ended) => this.#run(hook, occasion, ended));
    }
    if (awaited.length === 0) return [];
    const status = awaited.find(({ statusMessage }) => statusMessage)?.statusMessage ?? `${event} hook`;
    // The session's own signal has already aborted by then.
    const signals = [signal, event === "SessionEnd" ? undefined : this.#kit.lifetime.signal];
    return this.progress.during(status, signal === undefined, (escaped) => {
      const stopped = AbortSignal.any([escaped, ...signals.filter((one) => one !== undefined)]);
      return Promise.all(awaited.map((hook) => this.#run(hook, occasion, stopped)));
    });
  }

  /** To the user. A child's session has no screen of its own. */
  tell(text: string, level: "info" | "warning" = "warning"): void {
    const ctx = this.#kit.lifetime.ctx ?? this.background.closing;
    // Without a UI, a plain notice would mix with the answer on stdout.
    if (ctx) say(ctx, text, ctx.hasUI ? level : "warning");
  }

  /** For an event that no hook can hold up: what they object to is only shown. */
  tellIgnored(replies: Reply[]): void {
    for (const { name, block, halt } of replies) if (block || halt) this.tell(`The ${name} says: ${block ?? halt}`);
  }

  async #run(hook: Hook, occasion: Occasion, signal: AbortSignal): Promise<Reply> {
    const startedAt = Date.now();
    const answer = await this.#answerOf(hook, occasion, signal);
    const reply = await this.#presentable(hook, answer ?? {});
    reply.isStopped = answer === undefined;
    if (reply.failure && hook.blocksOnFailure) reply.block ??= `It failed: ${reply.failure}`;
    const { count = 0, failures = 0 } = this.runs.get(hook.key) ?? {};
    const last = { at: startedAt, ms: Date.now() - startedAt, outcome: outcomeOf(reply) };
    this.runs.set(hook.key, { count: count + 1, failures: failures + (reply.failure ? 1 : 0), last });

    if (reply.isStopped) this.tell(`The ${reply.name} was stopped before it finished.`);
    if (reply.failure) {
      const wentOn = CAN_BLOCK.includes(hook.event) && hook.pace === "awaited" && !reply.block;
      const upshot = wentOn ? " It blocked nothing; only exit 2 does." : "";
      this.tell(`The ${reply.name} failed: ${reply.failure.replace(/\.?$/, ".")}${upshot} See /hooks.`);
    }
    if (reply.message) this.tell(`${hook.event} hook: ${reply.message}`, "info");
    return reply;
  }

  /** Undefined if it was stopped. */
  async #answerOf(hook: Hook, occasion: Occasion, signal: AbortSignal): Promise<Answer | undefined> {
    try {
      const { runHandler } = await import("./handlers.ts");
      const { isJson, readAnswer } = await import("./answer.ts");
      const { ctx, env } = occasion;
      const { cwd } = callerOf(ctx);
      const project = this.#table.projectOf(hook);
      // Claude Code starts where its settings are, and their commands count on that.
      const folder = cwd === this.#kit.settings.cwd && hook.source.dialect === "claude" ? project : cwd;
      const input = JSON.stringify(await this.#inputOf(hook, occasion));
      const result = await runHandler(hook, { input, cwd: folder, project, env, signal, ctx, pi: this.#pi });
      // Masked first, since a secret that is cut short is no longer recognised.
      const mask = await this.#kit.ports.masking?.open();
      const masked = (text: string): string => mask?.text(text) ?? text;
      const stdout = isJson(result.stdout) ? result.stdout : masked(result.stdout);
      return readAnswer({ code: result.code, stdout, stderr: masked(result.stderr) }, hook.event, hook.source.dialect);
    } catch (error) {
      return signal.aborted ? undefined : { failure: errorMessage(error) };
    }
  }

  async #inputOf({ source }: Hook, { event, ctx, fields }: Occasion): Promise<object> {
    const { transcriptOf } = await import("./transcripts.ts");
    const { cwd, child } = callerOf(ctx);
    const { sessionManager } = this.#kit.lifetime.ctx ?? ctx;
    const pathOf = async (session: typeof sessionManager): Promise<string | null> =>
      source.dialect === "claude" ? transcriptOf(session) : (session.getSessionFile() ?? null);
    return {
      session_id: sessionManager.getSessionId(),
      cwd,
      hook_event_name: event,
      permission_mode: PERMISSION_MODES[this.#kit.ports.guard?.mode().replace(/\+$/, "") ?? "yolo"] ?? "default",
      ...(child && { agent_id: child.name, agent_type: child.role }),
      ...(source.dialect === "codex" && { model: ctx.model?.id, turn_id: this.turnId }),
      ...fields,
      ...(event === "SubagentStop" && { agent_transcript_path: await pathOf(ctx.sessionManager) }),
      transcript_path: await pathOf(sessionManager),
    };
  }

  async #presentable({ event, label }: Hook, answer: Answer): Promise<Reply> {
    const mask = await this.#kit.ports.masking?.open();
    const safe = (text: string): string => plainText(mask?.text(text) ?? text);
    const reply: Reply = { ...answer, name: `${event} hook \`${clip(safe(label), NAME_LENGTH)}\`` };
    for (const key of ["failure", "block", "halt", "reason", "context", "message"] as const) {
      const text = answer[key];
      if (text !== undefined) reply[key] = await shortened(safe(text));
    }
    return reply;
  }
}

export async function shortened(text: string): Promise<string> {
  if (text.length <= MAX_TEXT) return text;
  const path = await newSpillPath("hook", "txt");
  await writeFile(path, text, { mode: 0o600, flag: "wx" });
  return `${clip(text, PREVIEW)}\n[All ${text.length.toLocaleString("en-US")} characters are in ${path}]`;
}

function outcomeOf({ isStopped, failure, halt, block, permission, input, context }: Reply): string {
  if (isStopped) return "stopped";
  if (failure) return `failed: ${failure}`;
  if (halt) return `ended the run: ${halt}`;
  if (block) return `blocked: ${block}`;
  const did = [permission && `said ${permission}`, input && "changed the call", context && "added context"];
  return did.filter(Boolean).join(", ") || "ok";
}
