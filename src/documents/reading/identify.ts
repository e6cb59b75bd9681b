import { isUtf8 } from "node:buffer";
import { isDocumentExtension } from "./formats.ts";

const OLE_SIGNATURE = "d0cf11e0a1b11ae1";

export function isOldOffice(bytes: Buffer): boolean {
  return bytes.toString("hex", 0, 8) === OLE_SIGNATURE;
}

/** The format that the content has, whatever the name says. Throws, saying what the file is, if it is no document. */
export async function identify(bytes: Buffer, extension: string): Promise<string> {
  if (bytes.length === 0) throw new Error("The file is empty.");
  const start = bytes.toString("latin1", 0, 1024);
  if (!start.startsWith("PK") && /%PDF-\d/.test(start)) return "pdf";
  if (isOldOffice(bytes) && bytes.includes(Buffer.from("EncryptedPackage", "utf16le"))) {
    throw new Error("It is an encrypted Office file, and password opens only PDFs. Save a copy without the password.");
  }
  const { formatFromBytes } = await import("@firecrawl/anydoc").catch((cause: unknown) => {
    throw new Error(`It is not a PDF, and the Office engine does not load on ${process.platform} ${process.arch}.`, {
      cause,
    });
  });
  const format = formatFromBytes(bytes);
  if (format === "xlsx" && bytes.includes("xl/workbook.bin")) return "xlsb";
  if (format) return format === "xlsx" && isOldOffice(bytes) ? "xls" : format;
  if (isOldOffice(bytes) && /^(doc|ppt|xls)$/.test(extension)) return extension;
  throw new Error(describeOther(bytes, start, extension));
}

function describeOther(bytes: Buffer, start: string, extension: string): string {
  const isNot = isDocumentExtension(extension)
    ? `is named .${extension} but is`
    : "is not a PDF or Office document but";
  if (start.startsWith("PK")) {
    const hasDirectory = bytes.includes("PK\x05\x06", -66_000, "latin1");
    return hasDirectory
      ? `It ${isNot} an ordinary ZIP archive.`
      : "It is damaged: its ZIP container is cut short. Get a fresh copy.";
  }
  if (start.startsWith("version https://git-lfs")) return `It ${isNot} a Git LFS pointer. Run git lfs pull.`;
  if (/<(!doctype html|html|table)\b/i.test(start)) return `It ${isNot} HTML, perhaps a saved login or error page.`;
  if (/^(\x89PNG|\xff\xd8\xff|GIF8)/.test(start)) return `It ${isNot} an image.`;
  if (!bytes.includes(0) && isUtf8(bytes)) return `It ${isNot} plain text. Read it as text, such as with cat.`;
  return `It ${isNot} unrecognised data: damaged, or in another format.`;
}
