// What a tool's result gains: a skill that was read, the skills of touched files, and notes on paths.
import { existsSync } from "node:fs";
import type { ExtensionContext, ToolResultEvent, ToolResultEventResult } from "@earendil-works/pi-coding-agent";
import { callerOf } from "../../kit/caller.ts";
import { textResult } from "../../kit/output.ts";
import { resolveUserPath } from "../../kit/paths.ts";
import { errorMessage, isRecord, textOf } from "../../kit/text.ts";
import { findWhole, inContext } from "./blocks.ts";
import { openReadable, type Skill } from "./catalogue.ts";
import type { Loader } from "./loader.ts";
import { pathNotes, readFromSkill } from "./paths.ts";

type Content = ToolResultEvent["content"];

const PATH_KEY = /^(path|file|file_?path|notebook_?path)s?$/i;
const COMMAND_KEY = /^(command|cmd)$/;
const MAX_PATHS = 200;
const LINES_THAT_SHOW_A_READ = 3;

export async function addSkills(
  loader: Loader,
  event: ToolResultEvent,
  ctx: ExtensionContext,
): Promise<ToolResultEventResult | undefined> {
  const { toolName, toolCallId, parentToolCallId } = event;
  let { content, isError, input } = event;
  const notes = [loader.notes.get(toolCallId)];
  loader.notes.delete(toolCallId);
  if (toolName === "read" && isError) {
    try {
      const found = await readFromSkill(loader, event, ctx);
      if (found) notes.push(`This is ${found.path}.`);
      if (found) [content, isError, input] = [found.content, false, { ...input, path: found.path }];
    } catch (error) {
      return { content: textResult(errorMessage(error)).content };
    }
  }
  const inputs = [...(loader.nestedInputs.get(toolCallId) ?? []), ...(isError ? [] : [input])];
  loader.nestedInputs.delete(toolCallId);
  // A nested result goes to a script, not to the model, so its skills wait for the outer one.
  if (parentToolCallId) {
    const kept = [...(loader.nestedInputs.get(parentToolCallId) ?? []), ...inputs];
    loader.nestedInputs.set(parentToolCallId, kept.slice(0, MAX_PATHS));
    return content === event.content ? undefined : { content, isError };
  }
  notes.push(...pathNotes(loader, { ...event, isError }, ctx));
  const { cwd } = callerOf(ctx);
  const paths = inputs.flatMap((one) => pathsIn(one, cwd)).slice(0, MAX_PATHS);
  for (const skill of openReadable([...new Set(paths)].map((path) => loader.catalogue.at(path)))) {
    if (toolName === "read") content = (await asRead(loader, skill, input, ctx)) ?? content;
    else if (toolName !== "edit" && toolName !== "write") content = await asPrinted(loader, skill, content, ctx);
  }
  const matched = await loader.globs.matching(() => paths.filter((path) => existsSync(path)), cwd);
  notes.push(await loader.deliver(openReadable(matched), ctx, { via: "glob", inResult: true }));
  const added = notes.filter(Boolean).join("\n\n");
  if (!added && content === event.content) return undefined;
  return { content: added ? [...content, { type: "text", text: `\n${added}` }] : content, isError };
}

/** The files that a call may name, as absolute paths. */
function pathsIn(input: Record<string, unknown>, cwd: string, depth = 0): string[] {
  const base = typeof input.cwd === "string" ? resolveUserPath(input.cwd, cwd) : cwd;
  return Object.entries(input).flatMap(([key, value]) =>
    [value].flat().flatMap((item) => {
      if (isRecord(item)) return depth < 2 ? pathsIn(item, base, depth + 1) : [];
      if (typeof item !== "string") return [];
      const words = COMMAND_KEY.test(key) ? item.split(/[\s"'`;|&<>()=]+/).filter((word) => /[./]\w/.test(word)) : [];
      return (PATH_KEY.test(key) ? [item] : words.slice(0, MAX_PATHS)).map((path) => resolveUserPath(path, base));
    }),
  );
}

function isInContext(skill: Skill, ctx: ExtensionContext): boolean {
  return inContext(ctx).some((text) => findWhole(skill, text) !== undefined);
}

/** The first read is whole. A later one with an offset or limit is the plain file, which an edit needs. */
async function asRead(
  loader: Loader,
  skill: Skill,
  { offset, limit }: Record<string, unknown>,
  ctx: ExtensionContext,
): Promise<Content | undefined> {
  if ((offset ?? limit) !== undefined && isInContext(skill, ctx)) return undefined;
  return textResult(await loader.deliver([skill], ctx, { inResult: true, withFrontmatter: true })).content;
}

/** `cat` or `head` on a skill's file loads it too. */
async function asPrinted(loader: Loader, skill: Skill, content: Content, ctx: ExtensionContext): Promise<Content> {
  const text = textOf(content);
  const lines = skill.body.split("\n").filter((line) => line.trim());
  const printed = new Set(text.split(/\r?\n/));
  const shown = lines.filter((line) => printed.has(line)).length;
  if (shown < Math.min(LINES_THAT_SHOW_A_READ, lines.length || 1) || isInContext(skill, ctx)) return content;
  const blocks = await loader.deliver([skill], ctx, { inResult: true });
  const whole = text.includes(skill.body) ? text.replace(skill.body, () => `\n${blocks}`) : `${text}\n\n${blocks}`;
  return [...textResult(whole).content, ...content.filter(({ type }) => type !== "text")];
}
