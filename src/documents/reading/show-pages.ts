import { basename } from "node:path";
import { type AgentToolResult, resizeImage } from "@earendil-works/pi-coding-agent";
import { present } from "../../kit/output/output.ts";
import type { DocumentRequest } from "../../kit/ports/documents.ts";
import { countPdfPages } from "./convert.ts";
import { describePages, selectPages } from "./pages.ts";
import { DRAWINGS, GET_POPPLER, pictureOf } from "./pictures.ts";

const MOST_PAGES = 5;
const SIZE = { maxWidth: DRAWINGS.model.pixels, maxHeight: DRAWINGS.model.pixels };

/** What `doc_to_md` returns for `image`: the pages themselves. */
export async function showPages(request: DocumentRequest): Promise<AgentToolResult<undefined>> {
  const { path, password, signal } = request;
  const total = await countPdfPages(request);
  const wanted = selectPages(request.pages?.toString(), total, "page");
  const shown = wanted.slice(0, MOST_PAGES);
  const notes =
    wanted.length > shown.length
      ? [`One call shows ${MOST_PAGES} pages. Ask again for ${describePages(wanted.slice(MOST_PAGES))}.`]
      : [];
  const remedy = password ? "save a copy without the password" : GET_POPPLER;
  const content: AgentToolResult<undefined>["content"] = [];
  for (const page of shown) {
    const picture = await pictureOf({ path, password }, page, "model", signal);
    const image = picture && (await resizeImage(picture.bytes, "image/png", SIZE));
    if (!picture) notes.push(`Page ${page} holds no image. To have it drawn, ${remedy}.`);
    else if (!image) notes.push(`Page ${page} gave an image too large to send.`);
    else if (!picture.isWholePage)
      notes.push(`Of page ${page}, only its largest image is shown. For all of it, ${remedy}.`);
    if (image)
      content.push(
        { type: "text", text: `Page ${page}:` },
        { type: "image", data: image.data, mimeType: image.mimeType },
      );
  }
  if (content.length === 0) throw new Error(`Cannot show ${basename(path)}. ${notes.join(" ")}`);
  const headers = { Document: `PDF, showing ${describePages(shown)} of ${total}`, Note: notes };
  const head = await present({ headers, body: "", label: basename(path) });
  return { content: [...head.content, ...content], details: undefined };
}
