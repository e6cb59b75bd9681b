import { writeFile } from "node:fs/promises";
import { generateUnifiedPatch } from "@earendil-works/pi-coding-agent";
import { TextDocumentEdit, TextEdit, type WorkspaceEdit } from "vscode-languageserver-protocol/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import type { Effect } from "../../kit/effects.ts";
import { present, type TextResult } from "../../kit/output/output.ts";
import { errorMessage, plural } from "../../kit/output/text.ts";
import { withFilesQueued } from "../../kit/storage/mutation-queue.ts";
import { pathOf } from "./documents.ts";
import { shortPath } from "./format.ts";
import type { Use } from "./pool.ts";
import { readSource } from "./sources.ts";

export interface FileChange {
  path: string;
  before: string;
  after: string;
  bom: string;
}

/** What a server's edit would do to each file. Call it at once, while the disk still holds what the server saw. */
export async function planChanges(edit: WorkspaceEdit): Promise<FileChange[]> {
  const steps = edit.documentChanges?.map((change): [string, TextEdit[]] => {
    if (!TextDocumentEdit.is(change))
      throw new Error("The change would create, move or delete files. Make it by hand.");
    return [change.textDocument.uri, change.edits.filter(TextEdit.is)];
  });
  const changes = new Map<string, FileChange>();
  for (const [uri, edits] of steps ?? Object.entries(edit.changes ?? {})) {
    const path = pathOf(uri);
    const change = changes.get(path) ?? (await unchanged(path));
    const newline = change.before.includes("\r\n") ? "\r\n" : "\n";
    const fitted = edits.map(({ range, newText }) => ({ range, newText: newText.replace(/\r?\n/g, newline) }));
    changes.set(path, {
      ...change,
      after: TextDocument.applyEdits(TextDocument.create(uri, "", 0, change.after), fitted),
    });
  }
  return [...changes.values()].filter(({ before, after }) => before !== after);
}

async function unchanged(path: string): Promise<FileChange> {
  const { text, bom } = await readSource(path);
  return { path, before: text, after: text, bom };
}

/** Shows the changes as a diff and, if `write` is set and the guard agrees, makes them. */
export async function deliver(
  changes: FileChange[],
  write: boolean,
  headers: Record<string, string | string[]>,
  use: Use,
): Promise<TextResult> {
  const diffs = changes.map(({ path, before, after }) =>
    generateUnifiedPatch(shortPath(path, use.cwd), before, after, 1),
  );
  const effects = changes.map(
    ({ path }, at): Effect => (write ? { kind: "write", path, diff: diffs[at] } : { kind: "read", path }),
  );
  await use.pool.kit.calls.require(effects, use.request);
  if (write) await apply(changes);
  const files = plural(changes.length, "file");
  const Result = write ? `changed ${files}` : `would change ${files}; call again with write: true`;
  return present({ headers: { ...headers, Result }, body: diffs.join(""), label: "changes", extension: "diff" });
}

function apply(changes: FileChange[]): Promise<void> {
  const writeAll = async (): Promise<void> => {
    for (const { path, before } of changes) {
      if ((await readSource(path)).text !== before)
        throw new Error(`${path} changed meanwhile, so nothing was written. Try again.`);
    }
    for (const [done, { path, bom, after }] of changes.entries()) {
      await writeFile(path, bom + after).catch((error: unknown) => {
        const written = changes.slice(0, done).map((change) => change.path);
        throw new Error(
          `Could not write ${path}: ${errorMessage(error)}. Already changed: ${written.join(", ") || "nothing"}.`,
        );
      });
    }
  };
  return withFilesQueued(
    changes.map(({ path }) => path),
    writeAll,
  );
}
