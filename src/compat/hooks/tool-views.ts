// A call of Pi's as the calls that Claude Code or Codex would have made, and a hook's changes back again.
import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { fileOf, writesIn } from "../../kit/effects.ts";
import { isRecord, textOf } from "../../kit/output/text.ts";
import type { Call } from "../../kit/owners/calls.ts";
import type { Dialect } from "../../kit/ports/set-up.ts";
import { disk } from "../../kit/process/disk.ts";

type Input = Record<string, unknown>;
/** One from the transcript has no effects. */
type Seen = Pick<Call, "tool" | "input" | "effects" | "caller">;

export interface View {
  name: string;
  aliases: string[];
  input: Input;
  /** Changes the call in place. Throws if that cannot be done. */
  rewrite(updated: Input): void;
}

interface Counterpart {
  name: string;
  aliases?: string[];
  /** Claude Code's keys, with Pi's. */
  keys: Record<string, string>;
  /** What Claude Code always sends, and Pi may not have. */
  usual?: Input;
}

const same = (...keys: string[]): Record<string, string> => Object.fromEntries(keys.map((key) => [key, key]));
const FETCH: Counterpart = { name: "WebFetch", keys: same("url"), usual: { prompt: "" } };
const COUNTERPARTS: Record<string, Counterpart> = {
  bash: { name: "Bash", keys: same("command", "timeout") },
  proc: { name: "Bash", keys: same("command"), usual: { run_in_background: true } },
  read: { name: "Read", keys: { file_path: "path", ...same("offset", "limit") } },
  write: { name: "Write", keys: { file_path: "path", content: "content" } },
  edit: {
    name: "Edit",
    aliases: ["MultiEdit"],
    keys: { file_path: "path", old_string: "oldText", new_string: "newText", replace_all: "replaceAll" },
    usual: { replace_all: false },
  },
  grep: { name: "Grep", keys: same("pattern", "path", "glob") },
  find: { name: "Glob", keys: same("pattern", "path") },
  ls: { name: "LS", keys: same("path") },
  fetch: FETCH,
  read_url: FETCH,
  web_search: { name: "WebSearch", keys: same("query") },
  task: {
    name: "Agent",
    aliases: ["Task"],
    keys: { prompt: "task", subagent_type: "agent" },
    usual: { subagent_type: "general", description: "" },
  },
  skill: { name: "Skill", keys: { skill: "name" } },
  ask_user: { name: "AskUserQuestion", keys: same("questions") },
  todo: { name: "TodoWrite", keys: {} },
};
/** The lists of which Claude Code makes a call for each item. */
const BATCHES: Record<string, string[]> = { edit: ["edits"], task: ["tasks", "chain"] };

/** By a call's input: whether its file was missing before it ran. */
const newFiles = new WeakMap<Input, boolean>();

export function viewsOf(call: Seen, dialect: Dialect): View[] {
  const { tool, input } = call;
  const written = writesIn(call.effects);
  if (dialect === "codex" && ["edit", "write", "apply_patch"].includes(tool)) {
    return [fixedView("apply_patch", ["Edit", "Write", tool], { command: patchOf(call) })];
  }
  if (tool === "apply_patch" && written.length > 0) {
    const added = String(input.patch).match(/(?<=^\*\*\* Add File: .*?)[^/\r\n]+$/gm) ?? [];
    return written.map((effect) => {
      const [old_string, new_string] = ["-", "+"].map((sign) => linesMarked(sign, effect.diff ?? ""));
      const file_path = fileOf(effect, call.caller.cwd);
      const isAdded = old_string === "" && added.some((path) => file_path.endsWith(path));
      // A hook for either name finds the new text where it looks for it.
      const change = { file_path, old_string, new_string, replace_all: false, content: new_string };
      return fixedView(isAdded ? "Write" : "Edit", ["Edit", "MultiEdit", "Write", tool], change);
    });
  }
  const counterpart = Object.hasOwn(COUNTERPARTS, tool) ? COUNTERPARTS[tool] : undefined;
  if (!counterpart || (tool === "proc" && input.action !== "run")) return [ownView(call)];
  const items = BATCHES[tool]?.map((key) => input[key]).find(Array.isArray) ?? [input];
  return items.filter(isRecord).map((item) => translatedView(call, item, counterpart));
}

/** After an edit, a formatter should run once, however many replacements there were. */
export function viewsAfter(call: Seen, dialect: Dialect): View[] {
  const views = viewsOf(call, dialect);
  const [first] = views;
  if (call.tool !== "edit" || !first || views.length === 1) return views;
  const joined = (key: string): string => views.map(({ input }) => input[key]).join("\n");
  return [{ ...first, input: { ...first.input, old_string: joined("old_string"), new_string: joined("new_string") } }];
}

export function responseOf({ name, input }: View, text: string, dialect: Dialect): unknown {
  if (dialect === "codex") return text;
  if (name === "Bash") return { stdout: text, stderr: "", interrupted: false };
  if (name === "Read") return { type: "text", file: { filePath: input.file_path, content: text } };
  if (name === "Edit" || name === "Write") return { filePath: input.file_path, success: true };
  const content = [{ type: "text", text }];
  return name.startsWith("mcp__") ? content : { content };
}

/** The text in an `updatedToolOutput`, which has the shape of the response. */
export function textOfResponse(output: unknown): string {
  if (typeof output === "string") return output;
  if (Array.isArray(output) && output.every((part) => isRecord(part) && part.type)) return textOf(output);
  if (!isRecord(output)) return JSON.stringify(output);
  if (typeof output.stdout === "string") return [output.stdout, output.stderr].filter(Boolean).join("\n");
  const inner = output.file ?? output.content;
  return inner === undefined ? JSON.stringify(output) : textOfResponse(inner);
}

/** `item` is the call's input, or one item of its batch. */
function translatedView(call: Seen, item: Input, { name, aliases = [], keys, usual }: Counterpart): View {
  const { tool, input: whole, effects, caller } = call;
  const isMilliseconds = (key: string): boolean => tool === "bash" && key === "timeout";
  const own = { ...whole, ...item };
  const hidden = [...Object.values(keys), ...(BATCHES[tool] ?? [])];
  const input: Input = {
    ...usual,
    ...Object.fromEntries(Object.entries(own).filter(([key]) => !hidden.includes(key))),
  };
  for (const [theirs, ours] of Object.entries(keys)) {
    if (own[ours] !== undefined) input[theirs] = isMilliseconds(ours) ? Number(own[ours]) * 1000 : own[ours];
  }
  const file = effects.find((effect) => effect.kind === "read" || effect.kind === "write");
  const pathKey = Object.keys(keys).find((key) => keys[key] === "path");
  if (pathKey && file && "path" in file) input[pathKey] = fileOf(file, caller.cwd);
  else if (pathKey && typeof own.path === "string") input[pathKey] = resolve(caller.cwd, own.path);
  if (tool === "web_search" && Array.isArray(own.queries)) input.query ??= own.queries.join("\n");

  const rewrite = (updated: Input): void => {
    // Keys that only Pi has stay, unless the hook changes them: a command must not lose its folder.
    for (const key of new Set([...Object.keys(keys), ...Object.keys(updated)])) {
      const value = updated[key];
      if (key === "description" || isDeepStrictEqual(value, input[key])) continue;
      const ours = Object.hasOwn(keys, key) ? keys[key] : key in own ? key : undefined;
      if (ours === undefined && !value) continue;
      if (ours === undefined) throw new Error(`Pi's ${tool} has nothing like ${key}`);
      const target = ours === "path" ? whole : item;
      if (value === undefined) delete target[ours];
      else target[ours] = isMilliseconds(ours) ? Number(value) / 1000 : value;
    }
  };
  return { name, aliases: [...aliases, tool], input, rewrite };
}

function ownView({ tool, input }: Seen): View {
  const rewrite = (updated: Input): void => {
    for (const key of Object.keys(input)) delete input[key];
    Object.assign(input, updated);
  };
  return { name: tool, aliases: [], input, rewrite };
}

function fixedView(name: string, aliases: string[], input: Input): View {
  const rewrite = (updated: Input): void => {
    if (!isDeepStrictEqual(updated, input)) throw new Error("a hook can refuse a patch, but not change it");
  };
  return { name, aliases, input, rewrite };
}

function patchOf({ tool, input, effects, caller }: Seen): string {
  if (tool === "apply_patch") return String(input.patch);
  const files = writesIn(effects).map((effect) => {
    const { path, diff = "" } = effect;
    // Hooks that protect a file look for an update of it.
    const isNew = newFiles.get(input) ?? (tool === "write" && !disk.kind(fileOf(effect, caller.cwd)));
    newFiles.set(input, isNew);
    if (isNew) return `*** Add File: ${path}\n${diff}`;
    return `*** Update File: ${path}\n@@\n${diff.replaceAll("\n\n", "\n@@\n")}`;
  });
  return ["*** Begin Patch", ...files, "*** End Patch\n"].join("\n");
}

function linesMarked(sign: string, diff: string): string {
  const lines = diff.split("\n").filter((line) => line.startsWith(sign));
  return lines.map((line) => line.slice(1)).join("\n");
}
