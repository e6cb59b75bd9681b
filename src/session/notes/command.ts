import { isDeepStrictEqual } from "node:util";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { errorMessage } from "../../kit/output/text.ts";
import type { Lifetime } from "../../kit/owners/lifetime.ts";
import { say } from "../../kit/ui/say.ts";
import { browserState, NoteBrowser, projectForNew } from "./browser.ts";
import { Composer } from "./composer.ts";
import { type Note, notesPath, readNotes, saveNote, titleOf } from "./folder.ts";

export async function runNotesCommand(args: string, lifetime: Lifetime, ctx: ExtensionContext): Promise<void> {
  const wantsList = args.toLowerCase() === "list";
  if (ctx.mode === "tui" && wantsList) return browse(lifetime, ctx);
  if (wantsList) return say(ctx, (await readNotes()).map(titleOf).join("\n") || `There is no note in ${notesPath()}.`);
  if (ctx.mode === "tui" && !args) return void (await compose(undefined, ctx.cwd, ctx));
  if (!args) throw new Error("Use /notes <text> to save a note, or /notes list.");
  const { file } = await saveNote(`${args}\n`, undefined, ctx.cwd).catch((error: unknown) => {
    keepInEditor(args, ctx);
    throw new Error(`The note was not saved: ${errorMessage(error)}. Check that ${notesPath()} can be written.`);
  });
  say(ctx, `Saved ${notesPath(file)}.`);
}

/** False if the text could not be saved. */
async function compose(note: Note | undefined, project: string | undefined, ctx: ExtensionContext): Promise<boolean> {
  const unsaved = await ctx.ui.custom<string | undefined>(
    (tui, theme, _keys, done) => new Composer({ tui, theme, done, project }, note),
  );
  if (unsaved) keepInEditor(unsaved, ctx);
  return !unsaved;
}

async function browse(lifetime: Lifetime, ctx: ExtensionContext): Promise<void> {
  const state = await browserState(ctx.cwd);
  while (lifetime.ctx) {
    const next = await ctx.ui.custom<Note | "new" | undefined>(
      (tui, theme, _keys, done) => new NoteBrowser(state, tui, theme, done),
    );
    if (!next || !(await compose(next === "new" ? undefined : next, projectForNew(state), ctx))) return;
    const notes = await readNotes();
    // A note that was saved is now the first.
    if (!isDeepStrictEqual(notes[0], state.notes[0])) state.index = 0;
    state.notes = notes;
  }
}

function keepInEditor(text: string, { ui, mode }: ExtensionContext): void {
  if (mode === "tui") ui.setEditorText([ui.getEditorText(), text].filter(Boolean).join("\n"));
}
