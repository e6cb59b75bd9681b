// From the `hooks` value of a file to the hooks that can run, and what of it cannot.
import { clip, errorMessage, isRecord, oneLine } from "../../kit/output/text.ts";
import type { HookSource, SetUpLine } from "../../kit/ports/set-up.ts";
import { EVENT_NAMES, type HookEvent, isEvent, isToolEvent } from "./events.ts";
import { type Filter, filterOf, nameMatcher, type Subject } from "./matching.ts";

export type Handler =
  | { type: "command"; command: string; args?: string[] }
  | { type: "http"; url: string; headers: Record<string, unknown>; allowedEnvVars: unknown[] }
  | { type: "prompt"; prompt: string; model?: string };

export interface Hook {
  /** The same for two entries that would do the same, of which one runs. */
  key: string;
  event: HookEvent;
  source: HookSource;
  /** Its command, address or prompt, on one line. */
  label: string;
  /** Its matcher and `if`, as written. */
  scope: string;
  matches(subject: Subject): boolean;
  filter?: Filter;
  handler: Handler;
  timeoutMs: number;
  /** `wakes` is in the background too, and its exit 2 starts the agent. */
  pace: "awaited" | "background" | "wakes";
  once: boolean;
  blocksOnFailure: boolean;
  statusMessage?: string;
}

export interface Definitions {
  hooks: Hook[];
  problems: SetUpLine[];
}

type Fields = Record<string, unknown>;
type Note = (what: string, problem: string) => void;

const MAX_LABEL = 200;
const MAX_TIMEOUT_SECONDS = 24 * 60 * 60;
const COMMENTS = ["description", "comment", "name", "id"];
const HANDLER_KEYS = [
  ...["type", "timeout", "if", "once", "async", "asyncRewake", "statusMessage", "onFailure"],
  ...["command", "commandWindows", "args", "shell", "url", "headers", "allowedEnvVars", "prompt", "model"],
];
const SHAPE = 'Write {"matcher": "…", "hooks": [{"type": "command", "command": "…"}]}.';

export function readDefinitions(source: HookSource): Definitions {
  const problems: SetUpLine[] = [];
  const note: Note = (what, problem) => void problems.push({ path: source.path, what, problem });
  if (!isRecord(source.events)) note("hooks", "It must be an object whose keys are events, such as PreToolUse.");
  const hooks = Object.entries(isRecord(source.events) ? source.events : {}).flatMap(([name, groups]) => {
    // Codex keeps its record of trust there.
    if (isComment(name) || (source.dialect === "codex" && name === "state")) return [];
    if (isEvent(name)) return [groups].flat().flatMap((group) => readGroup(group, name, source, note));
    const meant = EVENT_NAMES.find((event) => event.toLowerCase() === name.toLowerCase().replace(/[_-]/g, ""));
    note(`the ${name} hooks`, `Not run: Pi has no such event.${meant ? ` Write ${meant}.` : ""}`);
    return [];
  });
  return { hooks, problems };
}

function readGroup(group: unknown, event: HookEvent, source: HookSource, note: Note): Hook[] {
  if (!isRecord(group) || !Array.isArray(group.hooks)) {
    note(`an entry of ${event}`, `Not run: it has no list of hooks. ${SHAPE}`);
    return [];
  }
  noteUnknown(group, ["matcher", "hooks"], `an entry of ${event}`, note);
  return group.hooks.flatMap((written: unknown) => {
    const fields = isRecord(written) ? written : {};
    const what = `the ${event} hook \`${labelOf(fields)}\``;
    try {
      const hook = readHook(fields, group.matcher ?? "", event, source);
      noteUnknown(fields, HANDLER_KEYS, what, note);
      return [hook];
    } catch (error) {
      note(what, `Not run: ${errorMessage(error).replace(/\.$/, "")}.`);
      return [];
    }
  });
}

/** Throws with why it cannot run. */
function readHook(fields: Fields, matcher: unknown, event: HookEvent, source: HookSource): Hook {
  if (typeof matcher !== "string") throw new Error('its matcher must be text, such as "Edit|Write"');
  const rule = textOf(fields.if);
  if (rule && !isToolEvent(event)) throw new Error('"if" is only for tool events. Remove it');
  const handler = readHandler(fields, source);
  return {
    key: JSON.stringify([event, handler, rule, source.dialect, source.plugin?.root]),
    event,
    source,
    label: labelOf(fields),
    scope: [matcher, rule && `if ${rule}`].filter(Boolean).join(" "),
    matches: nameMatcher(matcher, source.dialect),
    filter: rule ? filterOf(rule) : undefined,
    handler,
    timeoutMs: 1000 * secondsOf(fields.timeout, event, handler, source),
    pace: fields.asyncRewake === true ? "wakes" : fields.async === true ? "background" : "awaited",
    once: fields.once === true,
    blocksOnFailure: fields.onFailure === "block",
    statusMessage: textOf(fields.statusMessage),
  };
}

function readHandler(fields: Fields, { dialect }: HookSource): Handler {
  const { type = "command", args, shell = "bash" } = fields;
  const required = (key: string): string => {
    const value = textOf(fields[key]);
    if (!value) throw new Error(`it has no "${key}". ${SHAPE}`);
    return value;
  };
  if (type === "command") {
    if (shell !== "bash") throw new Error(`the shell ${shell} is not supported. Start it from the command`);
    if (args !== undefined && !Array.isArray(args)) throw new Error('"args" must be a list');
    return { type, command: required("command"), args: args?.map(String) };
  }
  if (dialect === "codex") throw new Error(`Codex skips a hook of the type ${type}, and so does Pi`);
  if (type === "prompt") return { type, prompt: required("prompt"), model: textOf(fields.model) };
  if (type !== "http") throw new Error(`the type ${type} is not supported. Use command, http or prompt`);
  const url = required("url");
  if (!/^https?:$/.test(URL.parse(url)?.protocol ?? "")) throw new Error('"url" must be an http or https address');
  const headers = isRecord(fields.headers) ? fields.headers : {};
  return { type, url, headers, allowedEnvVars: [fields.allowedEnvVars].flat() };
}

function secondsOf(written: unknown, event: HookEvent, { type }: Handler, { dialect }: HookSource): number {
  const isValid = typeof written === "number" && written > 0;
  if (written !== undefined && !isValid) throw new Error('"timeout" must be a number of seconds above 0');
  const given = isValid ? written : undefined;
  if (event === "SessionEnd") return dialect === "codex" ? Math.min(given ?? 1, 3) : Math.min(given ?? 1.5, 60);
  const isBrief = type === "prompt" || (event === "UserPromptSubmit" && dialect === "claude");
  return Math.min(given ?? (isBrief ? 30 : 600), MAX_TIMEOUT_SECONDS);
}

function labelOf({ type, command, args, url, prompt, tool }: Fields): string {
  // The rest of an address often holds a token.
  const origin = URL.parse(String(url))?.origin;
  const line = textOf(command) && [command, args ?? []].flat().join(" ");
  return clip(oneLine(String(line ?? origin ?? prompt ?? tool ?? type ?? "")), MAX_LABEL);
}

function noteUnknown(fields: Fields, known: string[], what: string, note: Note): void {
  const unknown = Object.keys(fields).filter((key) => !known.includes(key) && !isComment(key));
  if (unknown.length > 0) note(`${unknown.join(", ")} in ${what}`, "No effect in Pi.");
}

function isComment(key: string): boolean {
  return COMMENTS.includes(key) || /^[_$/]/.test(key);
}

function textOf(value: unknown): string | undefined {
  return typeof value === "string" && value.trim() ? value : undefined;
}
