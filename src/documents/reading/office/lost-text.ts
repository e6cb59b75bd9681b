// The last check on the engine: text that is in the file's XML and not in the Markdown is put back.
import { Parser } from "htmlparser2";

/** Each costs a search of the whole text. Past this many, the rest is kept without one. */
const MOST_SEARCHES = 2000;
const PARAGRAPH = /^(w:p|a:p|text:p|text:h)$/;
/** Instructions, properties, a picture's description, and the second copy that is kept for older programs. */
const NOT_TEXT =
  /^(mc:Fallback|w:(instrText|delInstrText|rt)|wp\d*:(posOffset|align|pct\w+)|a:fld|m:t|svg:\w+|dc:\w+|office:binary-data|text:(note-citation|page-number|number|tracked-changes|\w+-template))$/;

const bare = (text: string): string => text.replace(/[^\p{L}\p{N}]+/gu, "");

export function withLostText(markdown: string, xml: string): string {
  const kept = bare(markdown);
  let from = 0;
  let searches = 0;
  const isKept = (piece: string): boolean => {
    const wanted = bare(piece);
    const near = kept.slice(from, from + wanted.length + 2000).indexOf(wanted);
    const at = near >= 0 ? from + near : searches++ < MOST_SEARCHES ? search(kept, wanted, from) : -1;
    if (at >= 0) from = at + wanted.length;
    return at >= 0;
  };
  const lost = paragraphsOf(xml).filter((pieces) => !pieces.every(isKept));
  const lines = new Set(lost.map((pieces) => pieces.join("").trim()));
  return lines.size > 0
    ? `${markdown.trimEnd()}\n\n<!-- also here, place unknown -->\n${[...lines].join("\n")}`
    : markdown;
}

function search(text: string, wanted: string, from: number): number {
  const ahead = text.indexOf(wanted, from);
  return ahead >= 0 ? ahead : text.indexOf(wanted);
}

/** The pieces of text in each paragraph. */
function paragraphsOf(xml: string): string[][] {
  const paragraphs: string[][] = [];
  const open: string[][] = [];
  let skipped = 0;
  const parser = new Parser(
    {
      onopentagname(name) {
        if (skipped > 0 || NOT_TEXT.test(name)) skipped++;
        else if (PARAGRAPH.test(name)) open.push([]);
        else if (/:(tab|br|s|line-break)$/.test(name)) open.at(-1)?.push(" ");
      },
      ontext(text) {
        if (skipped === 0) open.at(-1)?.push(text);
      },
      onclosetag(name) {
        if (skipped > 0) skipped--;
        else if (PARAGRAPH.test(name)) paragraphs.push(open.pop() ?? []);
      },
    },
    { xmlMode: true },
  );
  parser.end(xml);
  return paragraphs;
}
