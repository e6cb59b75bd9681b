import { isUtf8 } from "node:buffer";
import { decodeBuffer } from "encoding-sniffer";
import { handToParent } from "../../kit/output/large-output.ts";
import { errorMessage } from "../../kit/output/text.ts";
import { serveJobs } from "../../kit/process/serve-jobs.ts";
import type { ConvertedText, TextJob } from "./convert.ts";
import { prettyJson } from "./json.ts";

serveJobs(async (job: TextJob): Promise<ConvertedText> => {
  const converted = await convert(job);
  if (converted.body.includes("\ufffd") && !isUtf8(job.bytes)) {
    converted.notes.push(
      "Some bytes are not valid in the declared charset, or in UTF-8 if none is. They show as \ufffd.",
    );
  }
  return { ...converted, body: await handToParent(converted.body) };
});

async function convert({ bytes, content, url, raw, full }: TextJob): Promise<ConvertedText<string>> {
  const { kind, extension, charset } = content;
  // Only markup declares its own charset; other text may merely quote such a declaration.
  const maxBytes = kind === "html" || extension === "xml" ? 16_384 : 4;
  const text = decodeBuffer(bytes, { transportLayerEncodingLabel: charset, defaultEncoding: "utf-8", maxBytes });
  if (raw || kind === "text" || text === "") return { body: text, extension, notes: [] };
  if (kind === "html") {
    const { htmlToMarkdown } = await import("../html/convert.ts");
    const { markdown, notes } = htmlToMarkdown(text, { url, full });
    return { body: markdown, extension: "md", notes };
  }
  try {
    return { body: prettyJson(text), extension, notes: [] };
  } catch (error) {
    const why = error instanceof SyntaxError ? "it is not valid JSON" : errorMessage(error);
    return { body: text, extension, notes: [`Shown as sent, because ${why}.`] };
  }
}
