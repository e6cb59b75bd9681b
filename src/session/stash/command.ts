import { randomUUID } from "node:crypto";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type Static, Type } from "typebox";
import { clip, errorMessage, oneLine, plainText, plural } from "../../kit/output/text.ts";
import { splitWord } from "../../kit/owners/commands.ts";
import { readStore, updateStore } from "../../kit/storage/store.ts";
import { pick } from "../../kit/ui/pick.ts";
import { say } from "../../kit/ui/say.ts";

const stashSchema = Type.Object({ id: Type.String(), folder: Type.String(), text: Type.String() });
type Stash = Static<typeof stashSchema>;

// Not a session entry: Pi writes no session file before the first prompt, so a crash would lose the draft.
const store = { file: "stashes.json", version: 1, schema: Type.Array(stashSchema), empty: () => [] };

const NONE = "Nothing is stashed in this folder. Type a draft and press Alt+S, or use /stash save <text>.";

export async function runStashCommand(args: string, ctx: ExtensionContext): Promise<void> {
  const [word, rest] = splitWord(args);
  const stashes = readStore(store).filter(({ folder }) => folder === ctx.cwd);
  const draft = ctx.ui.getEditorText();
  if (word === "new" && !rest) return save((await ctx.ui.editor("A draft to stash")) ?? "", ctx);
  if (word === "save" || word === "new" || (word === "" && draft.trim())) return save(rest || draft, ctx);
  if (!["", "list", "pop", "clear"].includes(word))
    throw new Error(`/stash has no "${word}". Use save [text], new, pop [number], list or clear.`);
  if (stashes.length === 0) return say(ctx, NONE);

  if (word === "clear") {
    if (ctx.hasUI && !(await ctx.ui.confirm("Clear the stash?", `This deletes ${plural(stashes.length, "draft")}.`)))
      return;
    await remove(stashes);
    return say(ctx, `Deleted ${plural(stashes.length, "draft")}.`);
  }
  const rows = stashes.map(({ text }, at) => `${at + 1}  ${clip(oneLine(text.slice(0, 500)), 100)}`);
  if (word !== "pop" && ctx.mode !== "tui") return say(ctx, rows.join("\n"));
  const index = word === "pop" ? Number(rest || 1) - 1 : await pick(ctx, "Bring back which draft?", rows);
  if (index === undefined) return;
  const chosen = stashes[index];
  if (!chosen) throw new Error(`There is no stash ${rest}. /stash list numbers them.`);
  // A client's draft cannot be read, so it is not written over, and the stash stays.
  if (ctx.mode !== "tui") return say(ctx, plainText(chosen.text));
  await bringBack(chosen, ctx);
}

async function save(text: string, ctx: ExtensionContext): Promise<void> {
  if (!text.trim()) return say(ctx, "There is no draft to stash. Type one and press Alt+S.");
  try {
    await add(text, ctx);
  } catch (error) {
    if (!ctx.ui.getEditorText()) ctx.ui.setEditorText(text);
    throw new Error(`The draft was not stashed: ${errorMessage(error)}. It is still in the editor.`);
  }
  // Whatever was typed meanwhile stays.
  if (ctx.ui.getEditorText().startsWith(text)) ctx.ui.setEditorText(ctx.ui.getEditorText().slice(text.length));
  say(ctx, "Stashed. /stash pop brings it back.");
}

async function bringBack(stash: Stash, ctx: ExtensionContext): Promise<void> {
  let stashed = "";
  for (let draft = ctx.ui.getEditorText(); draft.trim() && draft !== stashed; draft = ctx.ui.getEditorText()) {
    await add(draft, ctx);
    stashed = draft;
  }
  ctx.ui.setEditorText(stash.text);
  await remove([stash]);
  say(ctx, stashed ? "Restored. The draft that was in the editor is stashed in its place." : "Restored.");
}

function add(text: string, ctx: ExtensionContext): Promise<Stash[]> {
  return updateStore(store, (all) => [{ id: randomUUID(), folder: ctx.cwd, text }, ...all]);
}

function remove(stashes: Stash[]): Promise<Stash[]> {
  const ids = new Set(stashes.map(({ id }) => id));
  return updateStore(store, (all) => all.filter(({ id }) => !ids.has(id)));
}
