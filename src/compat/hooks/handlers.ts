// Runs one hook. Each type of handler ends as a command would: with an exit code and output.
import { mkdirSync } from "node:fs";
import {
  convertToLlm,
  type ExtensionAPI,
  type ExtensionContext,
  getShellConfig,
  serializeConversation,
} from "@earendil-works/pi-coding-agent";
import { errorMessage, isRecord, oneLine, textOf } from "../../kit/output/text.ts";
import { attempt } from "../../kit/process/disk.ts";
import { type RunResult, run, shellQuote } from "../../kit/process/processes.ts";
import { lookUpModel } from "../../kit/settings/models.ts";
import { readPrompt } from "../../kit/storage/paths.ts";
import { BLOCKING_EXIT } from "./answer.ts";
import type { Handler, Hook } from "./definitions.ts";

export interface Start {
  /** The event, as JSON. */
  input: string;
  cwd: string;
  project: string;
  env?: Record<string, string>;
  signal: AbortSignal;
  pi: ExtensionAPI;
  /** The session in which it happened. */
  ctx: ExtensionContext;
}

type HandlerOf<Type> = Extract<Handler, { type: Type }>;

const MAX_OUTPUT_BYTES = 10 * 1024 * 1024;
const CONVERSATION_CHARS = 40_000;

/** Rejects with why it could not finish. */
export async function runHandler(hook: Hook, start: Start): Promise<RunResult> {
  const { handler, timeoutMs } = hook;
  if (handler.type === "command") return runCommand(handler, hook, start);
  const expiry = AbortSignal.timeout(Math.ceil(timeoutMs));
  const bounded = { ...start, signal: AbortSignal.any([start.signal, expiry]) };
  try {
    return await (handler.type === "http" ? post(handler, bounded) : askModel(handler, hook, bounded));
  } catch (error) {
    if (expiry.aborted) throw new Error(`it did not finish within ${timeoutMs / 1000} s`);
    // Of a failed fetch, only the cause says anything.
    throw new Error(errorMessage((error instanceof Error && error.cause) || error));
  }
}

function runCommand({ command, args }: HandlerOf<"command">, hook: Hook, start: Start): Promise<RunResult> {
  const { plugin } = hook.source;
  if (plugin) mkdirSync(plugin.data, { recursive: true, mode: 0o700 });
  const own: Record<string, string> = {
    CLAUDE_PROJECT_DIR: start.project,
    ...(plugin && { CLAUDE_PLUGIN_ROOT: plugin.root, CLAUDE_PLUGIN_DATA: plugin.data }),
    ...start.env,
  };
  const filled = (text: string): string =>
    text.replace(/\$\{(CLAUDE_\w+)\}/g, (variable, name: string) => {
      const value = own[name];
      // A path that a shell could take for code is left for it to expand.
      return value !== undefined && (args || shellQuote(value) === value) ? value : variable;
    });
  const file = args ? filled(command) : getShellConfig().shell;
  return run(file, args?.map(filled) ?? ["-c", filled(command)], {
    cwd: start.cwd,
    env: { ...process.env, ...own },
    input: `${start.input}\n`,
    signal: start.signal,
    timeoutMs: hook.timeoutMs,
    maxBytes: MAX_OUTPUT_BYTES,
    label: "it",
    leavesWork: true,
  });
}

async function post(handler: HandlerOf<"http">, { input, signal }: Start): Promise<RunResult> {
  const filled = (value: unknown): string =>
    String(value).replace(/\$\{(\w+)\}|\$(\w+)/g, (_variable, braced?: string, bare = "") => {
      const name = braced ?? bare;
      if (!handler.allowedEnvVars.includes(name)) throw new Error(`a header uses $${name}. Add it to allowedEnvVars`);
      return oneLine(process.env[name] ?? "");
    });
  const headers = new Headers({ "content-type": "application/json" });
  for (const [name, value] of Object.entries(handler.headers)) headers.set(name, filled(value));
  const response = await fetch(handler.url, { method: "POST", headers, body: input, redirect: "manual", signal });
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of response.body ?? []) {
    bytes += chunk.length;
    if (bytes > MAX_OUTPUT_BYTES) throw new Error("its answer is larger than 10 MB");
    chunks.push(chunk);
  }
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return { code: 0, stdout: Buffer.concat(chunks).toString(), stderr: "" };
}

async function askModel(handler: HandlerOf<"prompt">, { event }: Hook, start: Start): Promise<RunResult> {
  const { pi, ctx, input, signal } = start;
  const model = (handler.model && lookUpModel(handler.model, ctx)) || ctx.model;
  if (!model) throw new Error("no model is selected");
  const question = handler.prompt.includes("$ARGUMENTS")
    ? handler.prompt.replaceAll("$ARGUMENTS", () => input)
    : `${handler.prompt}\n\n${input}`;
  const content = event.endsWith("Stop") ? `${conversationOf(ctx)}\n\n${question}` : question;
  const request = {
    systemPrompt: readPrompt("compat/prompt-hook"),
    messages: [{ role: "user" as const, content, timestamp: Date.now() }],
  };
  const reply = await ctx.modelRegistry.streamSimple(model, request, { signal }).result();
  signal.throwIfAborted();
  if (reply.stopReason === "error") throw new Error(reply.errorMessage ?? "the request failed");
  pi.appendUsage({ kind: "rig:hook", provider: reply.provider, model: reply.model, usage: reply.usage });
  const json = /\{.*\}/s.exec(textOf(reply.content))?.[0] ?? "";
  const verdict: unknown = attempt(() => JSON.parse(json));
  if (!isRecord(verdict) || typeof verdict.ok !== "boolean") throw new Error('the model did not answer with "ok"');
  return { code: verdict.ok ? 0 : BLOCKING_EXIT, stdout: "", stderr: String(verdict.reason ?? "") };
}

/** Whether work is finished cannot be told from the last message alone. */
function conversationOf({ sessionManager }: ExtensionContext): string {
  const messages = sessionManager.getBranch().flatMap((entry) => (entry.type === "message" ? [entry.message] : []));
  const text = serializeConversation(convertToLlm(messages.filter(({ role }) => role !== "system")));
  return `<conversation>\n${text.slice(-CONVERSATION_CHARS).toWellFormed()}\n</conversation>`;
}
