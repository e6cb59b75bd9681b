import { stat } from "node:fs/promises";
import { type ToolResultEventResult, truncateHead } from "@earendil-works/pi-coding-agent";
import { textResult } from "../../kit/output/output.ts";
import { clip, errorMessage, oneLine, plainText } from "../../kit/output/text.ts";
import type { ConvertedDocument, DocumentsPort } from "../../kit/ports/documents.ts";

const MAX_LINE_CHARS = 12_000;

/** Reading on from an offset would otherwise convert the file again for every stretch. */
let latest: { key: string; lines: string[]; headers: ConvertedDocument["headers"] } | undefined;

/** What Pi's `read` returns for a document: a stretch of its Markdown, paged as a text file would be. */
export async function readDocument(
  documents: DocumentsPort,
  request: { path: string; offset?: number; limit?: number; signal?: AbortSignal; takesImages: boolean },
): Promise<ToolResultEventResult> {
  const result = (text: string, isError: boolean): ToolResultEventResult => ({
    content: textResult(text).content,
    details: {},
    structuredContent: text,
    isError,
  });
  try {
    const { path, signal, takesImages } = request;
    const { mtimeMs, size } = await stat(path);
    const key = JSON.stringify([path, mtimeMs, size, takesImages]);
    if (latest?.key !== key) {
      const { markdown, headers } = await documents.convert({ path, signal, takesImages });
      latest = { key, lines: markdown.split("\n"), headers };
    }
    return result(stretchOf(latest, request), false);
  } catch (error) {
    return result(errorMessage(error), true);
  }
}

function stretchOf(
  { lines, headers }: NonNullable<typeof latest>,
  { offset = 1, limit }: { offset?: number; limit?: number },
): string {
  const start = Math.max(0, Math.floor(offset) - 1);
  if (start >= lines.length)
    throw new Error(`Offset ${offset} is past the end: the Markdown has ${lines.length} lines.`);
  const wanted = lines.slice(start, limit && limit >= 1 ? start + limit : undefined);
  const { content } = truncateHead(wanted.map((line) => clip(line, MAX_LINE_CHARS)).join("\n"));
  const end = start + content.split("\n").length;
  const head = Object.entries(headers).flatMap(([name, value]) =>
    [value ?? []].flat().map((item) => `${name}: ${oneLine(item)}`),
  );
  const more =
    end < lines.length
      ? `[Showing lines ${start + 1}-${end} of ${lines.length}. Use offset=${end + 1} to continue.]`
      : "";
  return [head.join("\n"), plainText(content), more].filter(Boolean).join("\n\n");
}
