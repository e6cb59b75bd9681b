import { type LargeOutput, unpark } from "../../kit/large-output.ts";
import { present } from "../../kit/output.ts";
import type { DocumentsPort } from "../../kit/ports/documents.ts";
import { clip, errorMessage, textOf } from "../../kit/text.ts";
import { convertText } from "../content/convert.ts";
import { type Received, receive } from "../content/receive.ts";
import { type Authorize, httpRequest } from "../http/client.ts";

const ACCEPT = "text/markdown, text/html;q=0.9, */*;q=0.8";
const ERROR_BODY_CHARS = 2000;

export interface FetchRequest {
  url: string;
  method: string;
  headers?: Record<string, string>;
  body?: string;
  timeoutSeconds: number;
  raw?: boolean;
  full?: boolean;
  /** For a document. */
  pages?: string;
  password?: string;
}

export interface FetchServices {
  authorize: Authorize | undefined;
  documents: DocumentsPort | undefined;
  signal?: AbortSignal;
}

/** Fetches a URL and converts it by its content. An HTTP error is thrown, with the start of its body. */
export async function fetchUrl(request: FetchRequest, services: FetchServices): Promise<LargeOutput> {
  const { url, method, body, raw, full } = request;
  const { authorize, signal } = services;
  const bodyType = body !== undefined && /^\s*[[{]/.test(body) ? { "content-type": "application/json" } : undefined;
  const headers = { accept: raw ? "*/*" : ACCEPT, ...bodyType, ...request.headers };
  const timeoutMs = request.timeoutSeconds * 1000;
  const reply = await httpRequest({ url, method, headers, body, timeoutMs, signal, authorize }, receive);

  const failed = reply.status >= 300 && reply.status !== 304;
  const output: LargeOutput = {
    headers: {
      Status: `${reply.status} ${reply.statusText}`,
      URL: reply.url,
      "Content-Type": reply.headers["content-type"],
      "Content-Length": method === "HEAD" ? reply.headers["content-length"] : undefined,
      "Retry-After": reply.headers["retry-after"],
      Truncated: reply.truncation,
    },
    body: "",
    label: new URL(reply.url).hostname,
    untrusted: true,
  };
  if ("bytes" in reply) {
    if (reply.bytes.length > 0) {
      const text = await convertText({ bytes: reply.bytes, content: reply.content, url: reply.url, raw, full }, signal);
      Object.assign(output, { body: text.body, extension: text.extension });
      if (!failed) output.headers.Note = text.notes;
    } else if (method !== "HEAD") output.headers.Note = "The reply has no body.";
  } else if (!failed && !raw && !reply.truncation && services.documents?.reads(reply.content.extension)) {
    await addDocument(output, reply, request, services.documents, signal);
  } else {
    Object.assign(output.headers, { "Saved-To": reply.path, Size: `${reply.size} bytes` });
  }
  if (!failed) return output;

  const { Status, ...rest } = output.headers;
  const shown = {
    ...output,
    headers: { Error: `HTTP ${Status}`, ...rest },
    body: clip(await unpark(output.body), ERROR_BODY_CHARS),
  };
  throw new Error(textOf((await present(shown)).content));
}

async function addDocument(
  output: LargeOutput,
  { url, path }: Received & { path: string },
  { pages, password }: FetchRequest,
  documents: DocumentsPort,
  signal?: AbortSignal,
): Promise<void> {
  try {
    const { markdown, headers } = await documents.convert({ path, pages, password, signal });
    Object.assign(output.headers, headers, { Original: path });
    output.body = markdown;
  } catch (cause) {
    signal?.throwIfAborted();
    throw new Error(`Downloaded ${url} to ${path}. ${errorMessage(cause)}`, { cause });
  }
}
