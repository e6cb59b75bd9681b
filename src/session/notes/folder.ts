// One Markdown file for each note. `.metadata` says which project a note belongs to, and `.trash` keeps deleted ones.
import { isUtf8 } from "node:buffer";
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rename, stat } from "node:fs/promises";
import { join, parse } from "node:path";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { errorMessage, oneLine } from "../../kit/output/text.ts";
import { timeStamp } from "../../kit/output/time-stamp.ts";
import { parseJsonObject, readUserFile } from "../../kit/settings/jsonc.ts";
import { withFileLock, writeAtomically } from "../../kit/storage/files.ts";

export interface Note {
  file: string;
  text: string;
  /** Absent for a global note. */
  project?: string;
  /** Why it cannot be shown. */
  problem?: string;
}

export const notesPath = (...parts: string[]): string => join(getAgentDir(), "notes", ...parts);

const freshName = (): string => `${timeStamp()}-${randomUUID().slice(0, 6)}.md`;

export function titleOf({ text, file }: Note): string {
  return oneLine(/\S.{0,200}/.exec(text)?.[0] ?? file).replace(/^#+ /, "");
}

/** Newest first. */
export async function readNotes(): Promise<Note[]> {
  const names = existsSync(notesPath()) ? await readdir(notesPath()) : [];
  const dated: { note: Note; time: number }[] = [];
  for (const file of names.filter((name) => /^[^.].*\.(md|markdown)$/i.test(name))) {
    const note: Note = { file, text: "", project: projectOf(file) };
    try {
      note.text = readUserFile(notesPath(file)) ?? "";
    } catch (error) {
      note.problem = `Cannot show ${file}: ${errorMessage(error)}.`;
    }
    const stats = await stat(notesPath(file)).catch(() => undefined);
    if (stats) dated.push({ note, time: stats.mtimeMs });
  }
  return dated.sort((a, b) => b.time - a.time).map(({ note }) => note);
}

/** Saves the text. If something else has changed the note's file meanwhile, it becomes a new note, and both survive. */
export function saveNote(text: string, previous: Note | undefined, project: string | undefined): Promise<Note> {
  return withFileLock(notesPath(), async () => {
    const stored = previous && (await readFile(notesPath(previous.file)).catch(() => undefined));
    // Nor is a file in another encoding written over: its accents were lost in reading.
    const isOurs = previous && stored && isUtf8(stored) && new TextDecoder().decode(stored) === previous.text;
    const note = { file: isOurs ? previous.file : freshName(), text, project: previous ? previous.project : project };
    await writeAtomically(notesPath(note.file), text, isOurs ? undefined : 0o600);
    if (!isOurs && note.project) await setProject(note, note.project);
    return note;
  });
}

export async function setProject(note: Note, project: string | undefined): Promise<void> {
  await writeAtomically(sidecarOf(note.file), `${JSON.stringify({ version: 1, cwd: project ?? null })}\n`);
  note.project = project;
}

/** Moves a note to the trash. Returns a function that brings it back. */
export async function trashNote(note: Note): Promise<() => Promise<void>> {
  const trashed = notesPath(".trash", existsSync(notesPath(".trash", note.file)) ? freshName() : note.file);
  await mkdir(notesPath(".trash"), { recursive: true });
  await rename(notesPath(note.file), trashed);
  return () => rename(trashed, notesPath(existsSync(notesPath(note.file)) ? freshName() : note.file));
}

function sidecarOf(file: string): string {
  const byStem = notesPath(".metadata", `${parse(file).name}.json`);
  return existsSync(byStem) ? byStem : notesPath(".metadata", `${file}.json`);
}

function projectOf(file: string): string | undefined {
  try {
    const { cwd } = parseJsonObject(readUserFile(sidecarOf(file)) ?? "");
    return typeof cwd === "string" ? cwd : undefined;
  } catch {
    // The note still shows, as a global one.
    return undefined;
  }
}
