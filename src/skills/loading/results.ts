// What a tool's result gains: a skill that was read, the skills of touched files, and notes on paths.
import { existsSync } from "node:fs";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { commandsIn, type Effect, fileOf, writesIn } from "../../kit/effects.ts";
import { textResult } from "../../kit/output/output.ts";
import { textOf } from "../../kit/output/text.ts";
import type { Call, Result } from "../../kit/owners/calls.ts";
import { attempt } from "../../kit/process/disk.ts";
import { namesInCommand } from "../../kit/process/shell/text.ts";
import { resolvePath } from "../../kit/storage/resolve-path.ts";
import { findWhole, inContext } from "./blocks.ts";
import type { Loader } from "./loader.ts";
import { pathNotes } from "./paths.ts";
import { openReadable, type Skill } from "./skill.ts";

type Content = Result["content"];

const MAX_PATHS = 200;
const LINES_THAT_SHOW_A_READ = 3;

export async function addSkills(loader: Loader, call: Call, result: Result): Promise<Partial<Result> | undefined> {
  const { tool, input, effects, caller, ctx } = call;
  const keyOf = (id: string | undefined): string => `${caller.child?.name ?? ""}\0${id}`;
  const own = result.isError ? [] : effects.flatMap((effect) => pathsIn(effect, caller.cwd));
  const paths = [...(loader.nestedPaths.get(keyOf(call.callId)) ?? []), ...own].slice(0, MAX_PATHS);
  loader.nestedPaths.delete(keyOf(call.callId));
  // A nested result goes to a script, not to the model, so its skills wait for the outer one.
  if (call.parentId) {
    const kept = [...(loader.nestedPaths.get(keyOf(call.parentId)) ?? []), ...paths];
    loader.nestedPaths.set(keyOf(call.parentId), kept.slice(0, MAX_PATHS));
    return undefined;
  }

  let { content } = result;
  for (const skill of openReadable([...new Set(paths)].map((path) => loader.catalogue.at(path)))) {
    if (tool === "read") content = (await asRead(loader, skill, input, ctx)) ?? content;
    else if (writesIn(effects).length === 0) content = await asPrinted(loader, skill, content, ctx);
  }
  const matched = await loader.globs.matching(() => paths.filter((path) => existsSync(path)), caller.cwd);
  const delivered = await loader.deliver(openReadable(matched), ctx, { via: "glob", inResult: true });
  const added = [loader.notes.get(call), ...pathNotes(loader, call, result.isError), delivered].filter(Boolean);
  if (added.length > 0) content = [...content, { type: "text", text: `\n${added.join("\n\n")}` }];
  return content === result.content ? undefined : { content };
}

/** The files that an effect may touch, as absolute paths. */
function pathsIn(effect: Effect, cwd: string): string[] {
  if (effect.kind === "read" || effect.kind === "write") return [fileOf(effect, cwd)];
  const values = effect.kind === "unknown" ? (effect.values ?? []) : [];
  const folder = effect.kind === "run" ? effect.cwd : values.find(({ role }) => role === "folder")?.text;
  const named = values.filter(({ role }) => role === "path").map(({ text }) => text);
  const words = commandsIn([effect])
    .flatMap(namesInCommand)
    .filter((word) => /[./]\w/.test(word));
  // A word can look like a `file://` URL and be none.
  const place = (written: string): string | undefined =>
    attempt(() => resolvePath(written, resolvePath(folder ?? ".", cwd)));
  return [...named, ...words].slice(0, MAX_PATHS).flatMap((written) => place(written) ?? []);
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
