// Relative paths that mean a skill's own files. The workspace always comes first.
import { existsSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import {
  createReadToolDefinition,
  type ExtensionContext,
  type ReadToolInput,
  type ToolCallEvent,
  type ToolCallEventResult,
  type ToolResultEvent,
} from "@earendil-works/pi-coding-agent";
import { callerOf } from "../../kit/caller.ts";
import { requireAllowed } from "../../kit/guarded.ts";
import { isWithin } from "../../kit/paths.ts";
import { shellQuote } from "../../kit/processes.ts";
import type { Skill } from "./catalogue.ts";
import type { Loader } from "./loader.ts";

const RUNNERS = "bash|sh|zsh|source|\\.|cat|node|bun|ruby|perl|python[\\d.]*|uv run|npx tsx|deno run";
/** A path that is run or printed. Any other could be about to be written, and is never rewritten. */
const RUN_PATH = new RegExp(`(^\\s*|[;&|\\n] *)((?:${RUNNERS}) +)?([\\w.-]+(?:/[\\w.-]+)*)(?![^\\s;&|])`, "g");
const MAX_WORDS = 200;

/** The file of the active skill, or else of the one loaded skill that has it. `../name/` reaches a sibling. */
function inSkill({ catalogue }: Loader, loaded: readonly Skill[], path: string): string | undefined {
  if (isAbsolute(path)) return undefined;
  const found = loaded.map(({ folder }) => {
    const file = resolve(folder, path);
    const isOfSkill =
      isWithin(folder, file) || catalogue.all().some((other) => isWithin(resolve(other.path, ".."), file));
    return isOfSkill && existsSync(file) ? file : undefined;
  });
  const files = new Set(found.filter(Boolean));
  return found[0] ?? (files.size === 1 ? [...files][0] : undefined);
}

export function prepareCommand(
  loader: Loader,
  { input, toolCallId }: ToolCallEvent,
  ctx: ExtensionContext,
): ToolCallEventResult | undefined {
  const call = input as { command: string };
  const { command } = call;
  if (!process.env.PI_SKILL_DIR) {
    const unquoted = command.replace(/<<.*|'[^']*'|\\./gs, "");
    if (!/\$PI_SKILL_DIR\b|\$\{PI_SKILL_DIR\}/.test(unquoted)) return undefined;
    return { block: true, reason: "Not run: no skill is loaded, so $PI_SKILL_DIR is empty. Load the skill first." };
  }
  const loaded = loader.loaded(ctx);
  // Past a quote, a here-document or a change of folder, a word may not be what it seems.
  const plainEnd = command.search(/["'`]|<<|\b(cd|pushd)\s|$/);
  const used: string[] = [];
  const rewritten = command.replace(RUN_PATH, (whole, lead: string, runner: string | undefined, path: string, at) => {
    const isPath = path.includes("/") || (runner !== undefined && path.includes("."));
    const isMadeEarlier = command.slice(0, at).includes(path.replace(/^\.\//, ""));
    if (!isPath || at >= plainEnd || isMadeEarlier || existsSync(resolve(ctx.cwd, path))) return whole;
    const file = inSkill(loader, loaded, path);
    if (file) used.push(`The workspace has no ${path}, so the skill's ${file} was used.`);
    return file ? `${lead}${runner ?? ""}${shellQuote(file)}` : whole;
  });
  if (used.length === 0) return undefined;
  call.command = rewritten;
  loader.notes.set(toolCallId, used.join("\n"));
  return undefined;
}

/** Reads again, from the skill's folder, a path that the workspace lacks. */
export async function readFromSkill(
  loader: Loader,
  { input, toolCallId }: ToolResultEvent,
  ctx: ExtensionContext,
): Promise<{ path: string; content: ToolResultEvent["content"] } | undefined> {
  const written = String(input.path);
  const caller = callerOf(ctx);
  if (existsSync(resolve(caller.cwd, written))) return undefined;
  const [, variable, rest = written] = /^\$\{?(PI_SKILL_DIR|PI_WORKSPACE)\}?\/(.*)/.exec(written) ?? [];
  const path = variable === "PI_WORKSPACE" ? resolve(caller.cwd, rest) : inSkill(loader, loader.loaded(ctx), rest);
  if (!path) return undefined;
  const request = { tool: "read", callId: toolCallId, caller, signal: ctx.signal };
  await requireAllowed(loader.host.kit.ports, [{ kind: "read", path }], request);
  const args = { ...input, path } as ReadToolInput;
  const read = createReadToolDefinition(caller.cwd);
  const { content } = await read.execute(toolCallId, args, ctx.signal, undefined, ctx as never);
  return { path, content };
}

/** Says where a skill's file is, if the call failed for want of it or used the workspace's file of that name. */
export function pathNotes(
  loader: Loader,
  { toolName, input, isError }: ToolResultEvent,
  ctx: ExtensionContext,
): string[] {
  const { cwd, child } = callerOf(ctx);
  if ((toolName !== "read" && toolName !== "bash") || !(child || process.env.PI_SKILL_DIR)) return [];
  const words = toolName === "read" ? [String(input.path)] : (String(input.command).match(/[\w./-]*[./]\w+/g) ?? []);
  const loaded = loader.loaded(ctx);
  return [...new Set(words)].slice(0, MAX_WORDS).flatMap((path) => {
    const naming = loaded.filter(({ body }) => body.includes(path.replace(/^\.\//, "")));
    const file = inSkill(loader, naming, path);
    if (!file || file === resolve(cwd, path)) return [];
    if (existsSync(resolve(cwd, path))) return [`${path} is the workspace's file. The skill's own is ${file}.`];
    return isError ? [`The workspace has no ${path}. The skill's is ${file}.`] : [];
  });
}
