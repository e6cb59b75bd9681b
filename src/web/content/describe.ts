import { type LargeOutput, takeFromWorker } from "../../kit/output/large-output.ts";
import { present } from "../../kit/output/output.ts";
import { clip, errorMessage, textOf } from "../../kit/output/text.ts";
import type { Services } from "../services.ts";
import { convertText } from "./convert.ts";
import type { Received } from "./receive.ts";

const ERROR_BODY_CHARS = 2000;

export interface Conversion {
  method: string;
  raw?: boolean;
  full?: boolean;
  fragment?: string;
  /** For a document. */
  pages?: string;
  password?: string;
}

/** The server answered, but with an error. */
export class HttpStatusError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function isFailure(status: number): boolean {
  return status >= 300 && status !== 304;
}

/** Converts a reply by its content, whatever its status. */
export async function describeReply(reply: Received, conversion: Conversion, services: Services): Promise<LargeOutput> {
  const { method, raw, full, fragment, pages, password } = conversion;
  const { documents, signal } = services;
  const failed = isFailure(reply.status);
  const headers: LargeOutput["headers"] = {
    Status: `${reply.status} ${reply.statusText}`,
    URL: reply.url,
    "Content-Type": reply.headers["content-type"],
    "Content-Length": method === "HEAD" ? reply.headers["content-length"] : undefined,
    "Retry-After": reply.headers["retry-after"],
    Truncated: reply.truncation,
  };
  const output = (more: LargeOutput["headers"], body: LargeOutput["body"] = "", extension?: string): LargeOutput => {
    return { headers: { ...headers, ...more }, body, extension, label: new URL(reply.url).hostname, untrusted: true };
  };
  if ("bytes" in reply) {
    if (reply.bytes.length === 0) return output({ Note: method === "HEAD" ? undefined : "The reply has no body." });
    const { bytes, content, url } = reply;
    const text = await convertText({ bytes, content, url, raw, full, fragment }, signal);
    return output({ Note: failed ? undefined : text.notes }, text.body, text.extension);
  }
  const { path } = reply;
  if (failed || raw || reply.truncation || !documents?.reads(reply.content.extension)) {
    return output({ "Saved-To": path, Size: `${reply.size} bytes` });
  }
  try {
    const named = reply.content.extension === "pdf" ? /^page=(\d+)/.exec(fragment ?? "")?.[1] : undefined;
    const document = await documents.convert({
      path,
      pages: pages ?? named,
      password,
      signal,
    });
    return output({ ...document.headers, Original: path }, document.markdown);
  } catch (cause) {
    signal?.throwIfAborted();
    throw new Error(`Downloaded ${reply.url} to ${path}. ${errorMessage(cause)}`, { cause });
  }
}

/** A described reply as an error, with the start of its body. */
export async function statusError(status: number, output: LargeOutput): Promise<HttpStatusError> {
  const { Status, ...rest } = output.headers;
  const body = clip(await takeFromWorker(output.body), ERROR_BODY_CHARS);
  const shown = await present({ ...output, headers: { Error: `HTTP ${Status}`, ...rest }, body });
  return new HttpStatusError(status, textOf(shown.content));
}
