// What Word keeps outside the body: page headers and footers, and review comments.
import { marked, opening } from "./marks.ts";
import type { OfficePackage } from "./package.ts";
import { run, withTrackedChanges } from "./word-runs.ts";
import { elementsIn, valueIn } from "./word-styles.ts";

const textIn = (xml: string): string =>
  [...xml.matchAll(/<w:t(?:\s[^>]*)?>([^<]*)|<\/w:p>|<w:(?:br|tab)\/>/g)]
    .map(([, text = " "]) => text)
    .join("")
    .trim();

/** Puts each comment where its passage ends. `rewrite` makes a part's runs say what is printed. */
export function withComments(xml: string, office: OfficePackage, rewrite: (xml: string) => string): string {
  const comments = new Map(
    elementsIn(office.read("word/comments.xml"), "comment").map((comment) => [
      valueIn(comment, "comment", "id"),
      comment,
    ]),
  );
  const take = (id: string | undefined): string => {
    const comment = comments.get(id);
    comments.delete(id);
    const author = comment && valueIn(comment, "comment", "author");
    return comment
      ? marked(`${author ? `${author}: ` : ""}${textIn(withTrackedChanges(rewrite(comment)))}`, "comment")
      : "";
  };
  const placed = xml.replace(
    /<w:commentReference\b[^>]*\/>/g,
    (tag) => `</w:r>${run(take(valueIn(tag, "commentReference", "id")))}<w:r>`,
  );
  // A reply, or a comment on a footnote, has no place in the body.
  const rest = [...comments.keys()].map((id) => `<w:p>${run(take(id))}</w:p>`).join("");
  return placed.replace("</w:body>", (end) => rest + end);
}

/** They follow the body, each distinct one once. */
export function withHeadersAndFooters(xml: string, office: OfficePackage): string {
  const contentOf = (kind: "header" | "footer"): string => {
    const parts = office.names(new RegExp(`^word/${kind}[^/]*\\.xml$`)).sort();
    const blocks = parts.map((name): [string, string] => {
      const [, namespaces = "", content = ""] =
        /<w:(?:hdr|ftr)\b([^>]*)>(.*)<\/w:(?:hdr|ftr)>/s.exec(office.read(name)) ?? [];
      // Its links and pictures are numbered apart from the body's, and would be taken for those.
      const unlinked = content.replace(/\sr:(id|embed|link)="[^"]*"/g, "");
      const watermarks = [...content.matchAll(/<v:textpath\b[^>]*\sstring="([^"]+)"/g)].map(
        ([, text]) => `<w:p>${run(`Watermark: ${text}`)}</w:p>`,
      );
      const all = unlinked + watermarks.join("");
      return [textIn(all), `<w:sdt${namespaces}><w:sdtContent>${all}</w:sdtContent></w:sdt>`];
    });
    const distinct = new Map(blocks.filter(([text]) => text));
    return [...distinct.values()].map((block) => `<w:p>${run(opening(kind))}</w:p>${block}`).join("");
  };
  const margins = contentOf("header") + contentOf("footer");
  return xml.replace("</w:body>", (end) => margins + end);
}
