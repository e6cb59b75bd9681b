// The user's own guidance, added to ours at six fixed places. It is never written to the session file.
import { join } from "node:path";
import { CONFIG_DIR_NAME, type ExtensionContext, getAgentDir } from "@earendil-works/pi-coding-agent";
import { errorMessage, plainText } from "../../kit/output/text.ts";
import { readUserFile } from "../../kit/settings/jsonc.ts";

const SLOTS = [
  "system",
  "compress-range",
  "compress-message",
  "context-limit-nudge",
  "turn-nudge",
  "iteration-nudge",
] as const;
const MAX_FILE_BYTES = 4096;
const MAX_TOTAL_BYTES = 8192;

export type Slot = (typeof SLOTS)[number];

export interface Slots {
  texts: Partial<Record<Slot, string>>;
  problems: string[];
}

/** The folders that hold slot files; the first that has a slot wins. */
export function slotFolders(ctx: ExtensionContext): string[] {
  const roots = [...(ctx.isProjectTrusted() ? [join(ctx.cwd, CONFIG_DIR_NAME)] : []), getAgentDir()];
  return roots.flatMap((root) => [join(root, "context-prompts"), join(root, "aili-compact-prompts")]);
}

export function readSlots(folders: readonly string[]): Slots {
  const slots: Slots = { texts: {}, problems: [] };
  let total = 0;
  for (const slot of SLOTS) {
    for (const path of folders.map((folder) => join(folder, `${slot}.md`))) {
      try {
        const raw = readUserFile(path);
        if (raw === undefined) continue;
        const text = plainText(raw).trim();
        const bytes = Buffer.byteLength(text);
        if (bytes > MAX_FILE_BYTES) throw new Error("it is larger than 4 KiB; shorten it");
        if (total + bytes > MAX_TOTAL_BYTES) throw new Error("the slots together would pass 8 KiB; shorten them");
        total += bytes;
        if (text) slots.texts[slot] = text;
        break;
      } catch (error) {
        slots.problems.push(`${path} was left out: ${errorMessage(error)}.`);
      }
    }
  }
  return slots;
}
