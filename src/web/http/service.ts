// Small requests to a service's API, whose replies we parse ourselves.
import { clip, isRecord, oneLine } from "../../kit/output/text.ts";
import { collect } from "./body.ts";
import { type HttpRequest, type HttpResponse, httpRequest } from "./client.ts";

const MAX_REPLY_MB = 10;

export type ServiceReply = Omit<HttpResponse, "body"> & { text: string };

export function askService(request: HttpRequest): Promise<ServiceReply> {
  return httpRequest(request, async ({ body, ...reply }) => {
    const { bytes, truncated } = await collect(body, MAX_REPLY_MB * 2 ** 20);
    if (truncated) throw new Error(`The reply is larger than ${MAX_REPLY_MB} MB.`);
    return { ...reply, text: new TextDecoder().decode(bytes) };
  });
}

/** Undefined unless the text is a JSON object. */
export function jsonObject(text: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** The objects in a field that should be a list of them. */
export function recordsIn(value: unknown): Record<string, unknown>[] {
  return Array.isArray(value) ? value.filter(isRecord) : [];
}

export function stringIn(value: unknown): string {
  return typeof value === "string" ? value : "";
}

/** `HTTP 429: Slow down`, from wherever the service puts its message. One that echoes the key has it removed. */
export function describeStatus({ status, text }: ServiceReply, key?: string): string {
  const messageIn = (value: unknown): string =>
    isRecord(value) ? messageIn(value.message ?? value.detail ?? value.error) : stringIn(value);
  const message = messageIn(jsonObject(text));
  const said = clip(oneLine(key ? message.replaceAll(key, "[key]") : message), 200).replace(/\.$/, "");
  return `HTTP ${status}${said && `: ${said}`}`;
}
