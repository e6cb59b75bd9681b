// What GitHub adds to Markdown, beyond tables and task lists.
import type { MarkedExtension } from "marked";

const FOOTNOTE = /^\[\^([\w-]{1,60})\]:[ \t]*(.*(?:\n(?!\[\^).+)*)/;
const FOOTNOTE_MARK = /^\[\^([\w-]{1,60})\]/;
const ALERT = /^\[!(NOTE|TIP|IMPORTANT|WARNING|CAUTION)\]\n/;

/** Heading ids, footnotes and alerts. A footnote stays where it was written. */
export function githubProse(): MarkedExtension {
  const uses = new Map<string, number>();
  return {
    renderer: {
      heading({ depth, text, tokens }) {
        const slug = text
          .toLowerCase()
          .replace(/[^\p{L}\p{N}_ -]/gu, "")
          .replaceAll(" ", "-");
        const earlier = uses.get(slug) ?? 0;
        uses.set(slug, earlier + 1);
        return `<h${depth} id="${slug}${earlier ? `-${earlier}` : ""}">${this.parser.parseInline(tokens)}</h${depth}>\n`;
      },
    },
    extensions: [
      {
        name: "footnote",
        level: "block",
        tokenizer(source) {
          const [raw, label, text = ""] = FOOTNOTE.exec(source) ?? [];
          return raw ? { type: "footnote", raw, label, tokens: this.lexer.inline(text) } : undefined;
        },
        renderer({ label, tokens = [] }) {
          return `<p class="footnote" id="note:${label}"><sup>${label}</sup> ${this.parser.parseInline(tokens)}</p>\n`;
        },
      },
      {
        name: "mark",
        level: "inline",
        tokenizer(source) {
          const [raw, label] = FOOTNOTE_MARK.exec(source) ?? ALERT.exec(source) ?? [];
          return raw ? { type: "mark", raw, label } : undefined;
        },
        renderer: ({ raw, label }) =>
          ALERT.test(raw) ? `<b class="alert">${label}</b>` : `<sup><a href="#note:${label}">${label}</a></sup>`,
      },
    ],
  };
}
