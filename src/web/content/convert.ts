import type { HandedText } from "../../kit/output/large-output.ts";
import { errorMessage } from "../../kit/output/text.ts";
import { runIsolated } from "../../kit/process/isolate.ts";
import type { Content } from "./kind.ts";

export const MAX_TEXT_MB = 10;

export interface TextJob {
  bytes: Buffer;
  content: Content;
  /** What relative links resolve against. */
  url: string;
  /** Only decode. */
  raw?: boolean;
  /** Keep the whole page, not only its main content. */
  full?: boolean;
  /** Of a long page, only the section that this names is kept. */
  fragment?: string;
}

export interface ConvertedText<Body = HandedText> {
  body: Body;
  extension: string;
  /** What the reader should know was left out. */
  notes: string[];
}

/** Decodes a reply, then turns HTML into Markdown and indents JSON, outside Pi's process. */
export async function convertText(job: TextJob, signal?: AbortSignal): Promise<ConvertedText> {
  try {
    return await runIsolated("text", job, { timeoutMs: 60_000, signal });
  } catch (cause) {
    signal?.throwIfAborted();
    throw new Error(`Could not convert ${job.url}. ${errorMessage(cause)} Use raw for its source.`, { cause });
  }
}
