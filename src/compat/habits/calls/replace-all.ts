// Pi's edit turns down a text that occurs twice. With `replaceAll`, this finishes the call that the guard has allowed.
import { writeFile } from "node:fs/promises";
import { generateDiffString, generateUnifiedPatch, withFileMutationQueue } from "@earendil-works/pi-coding-agent";
import { fileOf, writesIn } from "../../../kit/effects.ts";
import { errorMessage, isRecord, plural } from "../../../kit/output/text.ts";
import type { Call, Result } from "../../../kit/owners/calls.ts";
import { readText } from "../patch/text-file.ts";

interface Replacement {
  oldText: string;
  newText: string;
  replaceAll: boolean;
}

/** Undefined when the edit asked for no such thing, so that Pi's own error stands. */
export async function replaceAll({ input, effects, caller, signal }: Call): Promise<Partial<Result> | undefined> {
  const edits = (Array.isArray(input.edits) ? input.edits : []).filter(isRecord).map(toReplacement);
  const [written] = writesIn(effects);
  if (!written || signal?.aborted || !edits.some((edit) => edit.replaceAll)) return undefined;
  const file = fileOf(written, caller.cwd);
  const { path } = written;
  try {
    return await withFileMutationQueue(file, async () => {
      const before = await readText(file);
      const { after, count } = replaceIn(before, edits);
      await writeFile(file, after);
      const details = { ...generateDiffString(before, after), patch: generateUnifiedPatch(path, before, after) };
      const text = `Replaced ${plural(count, "occurrence")} in ${path}.`;
      return { content: [{ type: "text", text }], details, isError: false };
    });
  } catch (error) {
    return { content: [{ type: "text", text: `Could not edit ${path}: ${errorMessage(error)}` }] };
  }
}

function toReplacement({ oldText, newText, replaceAll }: Record<string, unknown>): Replacement {
  return { oldText: String(oldText), newText: String(newText), replaceAll: replaceAll === true };
}

/** One after another, as Claude Code makes them. */
function replaceIn(before: string, edits: Replacement[]): { after: string; count: number } {
  const fitted = (text: string): string => (before.includes("\r\n") ? text.replace(/\r?\n/g, "\r\n") : text);
  let after = before;
  let count = 0;
  for (const [at, { oldText, newText, replaceAll }] of edits.entries()) {
    const parts = oldText ? after.split(fitted(oldText)) : [after];
    const found = parts.length - 1;
    if (found === 0) throw new Error(`the old text of edit ${at + 1} is not in it. Read the file, and copy the text.`);
    if (found > 1 && !replaceAll)
      throw new Error(`the old text of edit ${at + 1} occurs ${found} times. Give more of it.`);
    after = parts.join(fitted(newText));
    count += found;
  }
  return { after, count };
}
