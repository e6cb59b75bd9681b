// Relative paths that mean a skill's own files. The workspace always comes first.
import { existsSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { createReadToolDefinition, type ReadToolInput } from "@earendil-works/pi-coding-agent";
import type { Refusal } from "../../kit/caller.ts";
import { commandsIn } from "../../kit/effects.ts";
import { textResult } from "../../kit/output/output.ts";
import { errorMessage } from "../../kit/output/text.ts";
import type { Call, Result } from "../../kit/owners/calls.ts";
import { shellQuote } from "../../kit/process/processes.ts";
import { namesInCommand, parseCommandText, runsInStartFolder } from "../../kit/process/shell/text.ts";
import type { Arg, Step } from "../../kit/process/shell/types.ts";
import { isWithin } from "../../kit/storage/paths.ts";
import type { Loader } from "./loader.ts";
import type { Skill } from "./skill.ts";

/** They run or print the file that follows. Any other could be about to write it. */
const RUNNER = /^(bash|sh|zsh|source|\.|cat|node|bun|ruby|perl|python[\d.]*|uv run|npx tsx|deno run)$/;
const SKILL_VARIABLE = /\$PI_SKILL_DIR\b|\$\{PI_SKILL_DIR\}/;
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

/** Points a command at a skill's file, where the workspace has none of that name. */
export function prepareCommand(loader: Loader, call: Call): Refusal | undefined {
  const { input, caller, ctx } = call;
  const { command } = input;
  if (typeof command !== "string") return undefined;
  const hasSkill = caller.child !== undefined || process.env.PI_SKILL_DIR !== undefined;
  const loaded = hasSkill ? loader.loaded(ctx) : [];
  const unset = unsetVariable(command, call, loaded);
  if (unset || loaded.length === 0 || input.cwd) return unset;

  const steps = parseCommandText(command)?.steps.filter(runsInStartFolder) ?? [];
  const offsets = new Map(steps.flatMap((step) => fileRunBy(step) ?? []).map(({ at, text }) => [at, text]));
  const notes: string[] = [];
  let rewritten = command;
  // From the end, so that the offsets before each change stay true.
  for (const [at, path] of [...offsets].sort(([one], [other]) => other - one)) {
    const isMadeEarlier = command.slice(0, at).includes(path.replace(/^\.\//, ""));
    const file = isMadeEarlier || existsSync(resolve(caller.cwd, path)) ? undefined : inSkill(loader, loaded, path);
    if (!file) continue;
    rewritten = rewritten.slice(0, at) + shellQuote(file) + rewritten.slice(at + path.length);
    notes.unshift(`The workspace has no ${path}, so the skill's ${file} was used.`);
  }
  if (notes.length === 0) return undefined;
  input.command = rewritten;
  loader.notes.set(call, notes.join("\n"));
  return undefined;
}

/** The variable belongs to Pi's process, so it can name only the main agent's skill. */
function unsetVariable(command: string, { caller }: Call, [active]: readonly Skill[]): Refusal | undefined {
  const folder = process.env.PI_SKILL_DIR;
  const isRight = caller.child && active ? folder === active.folder : folder !== undefined;
  if (isRight || !SKILL_VARIABLE.test(command)) return undefined;
  const words = parseCommandText(command)?.steps.flatMap(({ words }) => words) ?? [];
  const isExpanded = ({ kind, text }: Arg): boolean =>
    kind === "unknown" && SKILL_VARIABLE.test(text.replace(/'[^']*'|\\./gs, ""));
  if (!words.some(isExpanded)) return undefined;
  const reason = active
    ? `Not run: $PI_SKILL_DIR is not set for a child agent. Write ${active.folder} in its place.`
    : "Not run: no skill is loaded, so $PI_SKILL_DIR is empty. Load the skill first.";
  return { code: "no-skill", reason };
}

function fileRunBy({ words }: Step): { at: number; text: string } | undefined {
  const isRunner = (count: number): boolean =>
    RUNNER.test(
      words
        .slice(0, count)
        .map(({ text }) => text)
        .join(" "),
    );
  const position = [2, 1].find(isRunner) ?? 0;
  const { at, text = "" } = words[position] ?? {};
  const isPath = text.includes("/") || (position > 0 && text.includes("."));
  return at !== undefined && isPath ? { at, text } : undefined;
}

/** Reads again, from the skill's folder, a path that the workspace lacks. */
export async function readFromSkill(loader: Loader, call: Call): Promise<Partial<Result> | undefined> {
  const { input, caller, callId = "", ctx } = call;
  const written = String(input.path);
  if (existsSync(resolve(caller.cwd, written))) return undefined;
  const [, variable, rest = written] = /^\$\{?(PI_SKILL_DIR|PI_WORKSPACE)\}?\/(.*)/.exec(written) ?? [];
  const path = variable === "PI_WORKSPACE" ? resolve(caller.cwd, rest) : inSkill(loader, loader.loaded(ctx), rest);
  if (!path) return undefined;
  try {
    const effects = [{ kind: "read" as const, path }];
    await loader.host.kit.calls.require(effects, { tool: "read", callId, caller, signal: call.signal });
    const args = { ...input, path } as ReadToolInput;
    const read = createReadToolDefinition(caller.cwd);
    const { content } = await read.execute(callId, args, call.signal, undefined, ctx as never);
    // The steps after this one are told what was really read.
    call.effects = effects;
    loader.notes.set(call, `This is ${path}.`);
    return { content, isError: false };
  } catch (error) {
    return { content: textResult(errorMessage(error)).content };
  }
}

/** Says where a skill's file is, if the call failed for want of it or used the workspace's file of that name. */
export function pathNotes(loader: Loader, { effects, caller, ctx }: Call, isError: boolean): string[] {
  const { cwd, child } = caller;
  if (!child && !process.env.PI_SKILL_DIR) return [];
  const read = effects.flatMap((effect) => (effect.kind === "read" ? [effect.path] : []));
  const words = [...read, ...commandsIn(effects).flatMap(namesInCommand)].filter((word) => /[./]\w/.test(word));
  const loaded = words.length > 0 ? loader.loaded(ctx) : [];
  return [...new Set(words)].slice(0, MAX_WORDS).flatMap((path) => {
    const naming = loaded.filter(({ body }) => body.includes(path.replace(/^\.\//, "")));
    const file = inSkill(loader, naming, path);
    if (!file || file === resolve(cwd, path)) return [];
    if (existsSync(resolve(cwd, path))) return [`${path} is the workspace's file. The skill's own is ${file}.`];
    return isError ? [`The workspace has no ${path}. The skill's is ${file}.`] : [];
  });
}
