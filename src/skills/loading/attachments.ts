// `@file` in another agent's command or skill: the file comes with it, if the guard allows.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { callerOf } from "../../kit/caller.ts";
import { errorMessage } from "../../kit/output/text.ts";
import type { Kit } from "../../kit/owners/kit.ts";
import { attempt, disk } from "../../kit/process/disk.ts";
import { readUserFile } from "../../kit/settings/jsonc.ts";
import { resolvePath } from "../../kit/storage/resolve-path.ts";
import type { Skill } from "./skill.ts";

const MAX_FILES = 20;
const MAX_CHARS = 100_000;
const CODE = /^ {0,3}(`{3,}|~{3,}).*?^ {0,3}\1|`[^`\n]+`/gms;
const MENTION = /(?<=^|[\s(])@([^\s`]+)/g;

/** `text` has its arguments, and none of the output of its commands. */
export async function attachmentsOf(kit: Kit, skill: Skill, text: string, ctx: ExtensionContext): Promise<string[]> {
  const request = { tool: "read", caller: callerOf(ctx), signal: ctx.signal };
  const mentions = [...text.replace(CODE, "").matchAll(MENTION)].map(([, written = ""]) => written);
  const paths = [...new Set(mentions.flatMap((written) => locate(written, [request.caller.cwd, skill.folder]) ?? []))];
  const mask = paths.length > 0 ? await kit.ports.masking?.open() : undefined;
  const blocks: string[] = [];
  for (const [position, path] of paths.entries()) {
    try {
      if (position >= MAX_FILES) throw new Error(`only ${MAX_FILES} files are attached`);
      await kit.calls.require([{ kind: "read", path }], request);
      const content = disk.kind(path) === "folder" ? disk.list(path).sort().join("\n") : (readUserFile(path) ?? "");
      if (content.length > MAX_CHARS) throw new Error("it is too long; read the parts that you need");
      blocks.push(`<file name="${path}">\n${(mask?.text(content) ?? content).trimEnd()}\n</file>`);
    } catch (error) {
      blocks.push(`[${path} is not attached: ${errorMessage(error)}]`);
    }
  }
  return blocks;
}

/** As written, then without what ends the sentence. `@someone` is no file, and stays text. */
function locate(written: string, bases: string[]): string | undefined {
  const spellings = [written, written.replace(/(#[\w-]*)?[.,;:!?)*_"']*$/, "")].filter(Boolean);
  const paths = bases.flatMap((base) => spellings.flatMap((one) => attempt(() => resolvePath(one, base)) ?? []));
  return paths.find((path) => disk.kind(path));
}
