import { decodeBuffer } from "encoding-sniffer";

const CONVERT = "such as with iconv -f WINDOWS-1252 -t UTF-8";

/** UTF-8, or what a byte order mark says. No other encoding is guessed. */
export function decodeText(bytes: Buffer): { text: string; notes: string[] } {
  const text = decodeBuffer(bytes, { transportLayerEncodingLabel: "utf-8" });
  if (text.includes("\0")) {
    throw new Error(
      "It holds NUL bytes, so it is damaged or its encoding is UTF-16 with no byte order mark. Convert it, such as with iconv -f UTF-16LE -t UTF-8.",
    );
  }
  const isWhole = !text.includes("\ufffd") || bytes.includes("\ufffd");
  const note = `The file's encoding is not UTF-8, so each \ufffd stands for a lost character and others may be wrong. Convert it from its own encoding, ${CONVERT}.`;
  return { text: text.replace(/\r\n?/g, "\n").replace(/\n+$/, ""), notes: isWhole ? [] : [note] };
}
