// What a hook's exit code and output mean.
import { clip, errorMessage, isRecord, oneLine } from "../../kit/output/text.ts";
import type { Dialect } from "../../kit/ports/set-up.ts";
import type { RunResult } from "../../kit/process/processes.ts";
import type { HookEvent } from "./events.ts";

export interface Answer {
  /** Why the hook did not work. What else it said still counts. */
  failure?: string;
  /** Why it objects. What that does depends on the event. */
  block?: string;
  /** Why the whole run must end. */
  halt?: string;
  permission?: "allow" | "ask";
  /** For the user, who is asked. */
  reason?: string;
  input?: Record<string, unknown>;
  output?: unknown;
  /** For the model. */
  context?: string;
  /** For the user. */
  message?: string;
}

type Fields = Record<string, unknown>;

export const BLOCKING_EXIT = 2;
const NO_REASON = "It gave no reason.";
const MAX_FAILURE = 600;
const TAKE_PLAIN_TEXT: HookEvent[] = ["SessionStart", "UserPromptSubmit"];

export function readAnswer({ code, stdout, stderr }: RunResult, event: HookEvent, dialect: Dialect): Answer {
  const text = stdout.trim();
  const said = isJson(text) ? readJson(text, event) : code === 0 ? readPlain(text, event, dialect) : {};
  const answer = dialect === "codex" && event === "PreToolUse" ? withinCodexLimits(said) : said;
  if (code === 0) return answer;
  if (code === BLOCKING_EXIT && event !== "PermissionRequest") {
    const { halt, context, message } = answer;
    return { halt, context, message, block: stderr.trim() || answer.block || NO_REASON };
  }
  const ending = code === null ? "a signal ended it" : `exit ${code}`;
  // The end of a stack trace says more than its start.
  const complaint = oneLine(stderr.trim() || (isJson(text) ? "" : text));
  const why = complaint.length > MAX_FAILURE ? `…${complaint.slice(-MAX_FAILURE).toWellFormed()}` : complaint;
  return { ...answer, failure: why ? `${ending}: ${why}` : ending };
}

export function isJson(output: string): boolean {
  return output.trimStart().startsWith("{");
}

function readPlain(text: string, event: HookEvent, dialect: Dialect): Answer {
  if (text === "") return {};
  if (TAKE_PLAIN_TEXT.includes(event)) return { context: text };
  return dialect === "codex" && event.endsWith("Stop") ? { failure: "it must print JSON or nothing" } : {};
}

function readJson(text: string, event: HookEvent): Answer {
  let json: Fields;
  try {
    json = JSON.parse(text);
  } catch (error) {
    // The rest of the message quotes the output, which may be part of a secret.
    const [why] = errorMessage(error).split(/, (?:\.\.\.)?"/);
    return { failure: `its output starts like JSON, but is not valid (${why})` };
  }
  const answer = readFields(json, event);
  // One that is written for several agents says the same in several ways.
  const isUnderstood = Object.values(answer).some((value) => value !== undefined);
  const strays = isUnderstood ? [] : straysIn(json, event);
  if (strays.length === 0) return answer;
  return { failure: `${clip(strays.join(", "), 200)} in its output has no meaning for ${event}` };
}

/** Keys that are unknown, or in the wrong place, by which its author may have meant to decide something. */
function straysIn(json: Fields, event: HookEvent): string[] {
  const beside = (fields: unknown, known: string[]): string[] =>
    Object.entries(isRecord(fields) ? fields : {}).flatMap(([key, value]) =>
      value && !known.includes(key) ? key : [],
    );
  const common = ["continue", "stopReason", "suppressOutput", "reason", "hookSpecificOutput"];
  const outer = beside(json, event === "PermissionRequest" ? common : [...common, "decision"]);
  const inner = beside(json.hookSpecificOutput, ["hookEventName", "permissionDecisionReason"]);
  return [...outer, ...inner.map((key) => `hookSpecificOutput.${key}`)];
}

function readFields(json: Fields, event: HookEvent): Answer {
  const halt = json.continue === false ? (textOf(json.stopReason) ?? NO_REASON) : undefined;
  const common: Answer = { halt, message: textOf(json.systemMessage), ...readDecision(json, event) };
  const specific = json.hookSpecificOutput;
  if (!isRecord(specific)) return common;
  // One that leaves the name out is clear enough, and may be a refusal.
  const { hookEventName = event } = specific;
  if (hookEventName !== event) return { ...common, failure: `its hookEventName is ${hookEventName}, not ${event}` };
  return { ...common, context: textOf(specific.additionalContext), ...readSpecific(specific, event) };
}

function readDecision({ decision, reason }: Fields, event: HookEvent): Answer {
  if (decision === undefined || decision === null) return {};
  if (decision === "block") return { block: textOf(reason) ?? NO_REASON };
  if (decision === "approve") return event === "PreToolUse" ? { permission: "allow" } : {};
  return { failure: `its decision is ${clip(JSON.stringify(decision), 60)}, and must be "block" or "approve"` };
}

function readSpecific(specific: Fields, event: HookEvent): Answer {
  const { permissionDecision, permissionDecisionReason, updatedInput, decision } = specific;
  if (event === "PreToolUse") return readPermission(permissionDecision, permissionDecisionReason, updatedInput);
  if (event === "PostToolUse") return { output: specific.updatedToolOutput ?? specific.updatedMCPToolOutput };
  if (event !== "PermissionRequest" || !isRecord(decision)) return {};
  const answer = readPermission(decision.behavior, decision.message, decision.updatedInput);
  return answer.block && decision.interrupt === true ? { ...answer, halt: answer.block } : answer;
}

function readPermission(action: unknown, why: unknown, updatedInput: unknown): Answer {
  const input = isRecord(updatedInput) ? updatedInput : undefined;
  const reason = textOf(why);
  if (action === undefined || action === null) return { input };
  if (action === "deny") return { block: reason ?? NO_REASON };
  if (action === "allow") return { permission: action, input };
  // Pi cannot leave a call for a later process to decide, so the user decides now.
  if (action === "ask" || action === "defer") return { permission: "ask", reason, input };
  return { failure: `its decision is ${clip(JSON.stringify(action), 60)}, and must be "allow", "ask" or "deny"` };
}

function withinCodexLimits(answer: Answer): Answer {
  if (answer.permission === "ask") return { failure: "Codex's PreToolUse cannot ask" };
  if (answer.halt) return { failure: "Codex's PreToolUse cannot end the run" };
  if (answer.input && answer.permission !== "allow") return { failure: "Codex takes updatedInput only with allow" };
  return answer;
}

function textOf(value: unknown): string | undefined {
  return typeof value === "string" && value.trim() ? value.trim() : undefined;
}
