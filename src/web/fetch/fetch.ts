import type { LargeOutput } from "../../kit/output/large-output.ts";
import { type Conversion, describeReply, isFailure, statusError } from "../content/describe.ts";
import { fragmentOf } from "../content/fragment.ts";
import { receive } from "../content/receive.ts";
import { httpRequest } from "../http/client.ts";
import type { Services } from "../services.ts";

const ACCEPT = "text/markdown, text/html;q=0.9, */*;q=0.8";

export interface FetchRequest extends Conversion {
  url: string;
  headers?: Record<string, string>;
  body?: string;
  timeoutSeconds: number;
}

/** Fetches a URL and converts it by its content. An HTTP error is thrown, with the start of its body. */
export async function fetchUrl(request: FetchRequest, services: Services): Promise<LargeOutput> {
  const { url, method, body, raw } = request;
  const bodyType = body !== undefined && /^\s*[[{]/.test(body) ? { "content-type": "application/json" } : undefined;
  const headers = { accept: raw ? "*/*" : ACCEPT, ...bodyType, ...request.headers };
  const timeoutMs = request.timeoutSeconds * 1000;
  const reply = await httpRequest({ ...services, url, method, headers, body, timeoutMs }, receive);
  const output = await describeReply(reply, { ...request, fragment: fragmentOf(url) }, services);
  if (isFailure(reply.status)) throw await statusError(reply.status, output);
  return output;
}
