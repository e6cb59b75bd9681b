import type { Effect } from "../../kit/effects.ts";
import { ArgumentError } from "../../kit/owners/argument-error.ts";
import { withScheme } from "../url.ts";
import { parseCurl } from "./curl.ts";

type Fields = Record<string, unknown>;

export interface HttpArgs {
  url?: string;
  method?: string;
  headers?: Record<string, string>;
  headerLines?: string[];
  query?: Fields;
  json?: unknown;
  form?: Fields;
  body?: string;
  stdin?: string;
  followRedirects?: boolean;
  includeResponseHeaders?: boolean;
  failOnHttpError?: boolean;
  timeoutSec?: number;
  outputFile?: string;
  insecure?: boolean;
  curlArgs?: string[];
  full?: boolean;
}

/** A piece of the body. Pieces are joined by `&`, as curl does. */
export type BodyPart = string | { file: string; keepsNewlines: boolean };

/** One request, whichever way it was written. */
export interface Plan extends Pick<HttpArgs, "failOnHttpError" | "timeoutSec" | "outputFile" | "insecure"> {
  url: string;
  method: string;
  /** With names in lower case. */
  headers: Record<string, string>;
  body: BodyPart[];
  followRedirects: boolean;
  includeResponseHeaders: boolean;
}

export const DISCARD = "/dev/null";

/** Pure, so that the guard judges exactly what is then sent. Throws on arguments that make no request. */
export function planRequest(given: HttpArgs): Plan {
  const curl = given.curlArgs?.length ? parseCurl(given.curlArgs, given.stdin) : undefined;
  if (curl?.args.url && given.url && curl.args.url !== given.url) {
    throw new ArgumentError("url and curlArgs name different URLs. Make one call for each.");
  }
  const args = { ...given, ...curl?.args };
  if (!args.url) throw new ArgumentError("Give url, or a URL in curlArgs.");
  const bodies = [...bodiesOf(curl?.readsStdin ? { ...args, stdin: undefined } : args), ...(curl?.bodies ?? [])];
  if (bodies.length > 1) throw new ArgumentError("Give only one body: json, form, body, stdin, or data in curlArgs.");
  const [{ parts, type } = { parts: [] }] = bodies;

  const headers = new Map<string, string>();
  const lines = [...(given.headerLines ?? []), ...(curl?.headerLines ?? [])];
  for (const [name, value] of [...Object.entries(args.headers ?? {}), ...lines.map(splitHeader)]) {
    const key = name.trim().toLowerCase();
    headers.set(key, headers.has(key) ? `${headers.get(key)}${key === "cookie" ? "; " : ", "}${value}` : value);
  }
  return {
    url: withQuery(withScheme(args.url), [encodeFields(args.query ?? {}), ...(curl?.query ?? [])]),
    method: args.method?.trim().toUpperCase() || (parts.length > 0 ? "POST" : "GET"),
    headers: { ...(type && { "content-type": type }), ...Object.fromEntries(headers) },
    body: parts,
    followRedirects: args.followRedirects ?? !curl,
    includeResponseHeaders: args.includeResponseHeaders ?? !curl,
    failOnHttpError: args.failOnHttpError,
    timeoutSec: args.timeoutSec,
    outputFile: args.outputFile === "-" ? undefined : args.outputFile || undefined,
    insecure: args.insecure,
  };
}

export function effectsOf({ url, method, body, outputFile }: Plan): Effect[] {
  const reads = body.flatMap((part): Effect[] => (typeof part === "string" ? [] : [{ kind: "read", path: part.file }]));
  const writes: Effect[] = outputFile && outputFile !== DISCARD ? [{ kind: "write", path: outputFile }] : [];
  return [{ kind: "network", url, method }, ...reads, ...writes];
}

export interface Body {
  parts: BodyPart[];
  type?: string;
}

function bodiesOf({ json, form, body, stdin }: HttpArgs): Body[] {
  const bodies: Body[] = [body, stdin].flatMap((text) => (text ? [{ parts: [text] }] : []));
  if (json !== undefined && json !== null) {
    // Models often send JSON that is already written out.
    const text = typeof json === "string" && /^\s*[[{]/.test(json) ? json : JSON.stringify(json);
    bodies.push({ parts: [text], type: "application/json" });
  }
  const encoded = encodeFields(form ?? {});
  if (encoded) bodies.push({ parts: [encoded], type: "application/x-www-form-urlencoded" });
  return bodies;
}

/** An array repeats its name. */
function encodeFields(fields: Fields): string {
  const pairs = Object.entries(fields).flatMap(([name, values]) =>
    [values ?? []]
      .flat()
      .map((value): [string, string] => [name, typeof value === "object" ? JSON.stringify(value) : String(value)]),
  );
  return new URLSearchParams(pairs).toString();
}

/** Leaves the URL's own query as it was spelled, since a signature may cover it. */
function withQuery(text: string, additions: string[]): string {
  const url = URL.parse(text);
  if (!url) return text;
  url.search = [url.search.slice(1), ...additions].filter(Boolean).join("&");
  return url.href;
}

function splitHeader(line: string, index: number): [string, string] {
  const colon = line.indexOf(":");
  // The line itself may be a credential.
  if (colon < 1) throw new ArgumentError(`Header line ${index + 1} has no name. Write it as "Name: value".`);
  return [line.slice(0, colon), line.slice(colon + 1).trim()];
}
