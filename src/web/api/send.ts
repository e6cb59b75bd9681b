import { readFile, stat } from "node:fs/promises";
import type { LargeOutput } from "../../kit/output/large-output.ts";
import { clip } from "../../kit/output/text.ts";
import { resolvePath } from "../../kit/storage/resolve-path.ts";
import { describeReply, isFailure, statusError } from "../content/describe.ts";
import { receive } from "../content/receive.ts";
import { type HttpResponse, httpRequest } from "../http/client.ts";
import { MAX_TIMEOUT_SECONDS } from "../schema.ts";
import type { Services } from "../services.ts";
import { checkDestination, saveBody } from "./download.ts";
import { type BodyPart, DISCARD, type Plan } from "./plan.ts";

const MAX_UPLOAD_MB = 100;

export interface SendOptions {
  cwd: string;
  /** Unless the plan has its own. */
  timeoutSeconds: number;
  /** Convert pages and documents. Otherwise only JSON is touched, to indent it. */
  markdown: boolean;
  full?: boolean;
}

/** An HTTP error is a result like any other, unless the plan says to fail on it. */
export async function send(plan: Plan, options: SendOptions, services: Services): Promise<LargeOutput> {
  const { url, method, followRedirects } = plan;
  const { cwd, markdown, full } = options;
  const destination = plan.outputFile && plan.outputFile !== DISCARD && resolvePath(plan.outputFile, cwd);
  if (destination) await checkDestination(destination);
  const seconds = plan.timeoutSec && plan.timeoutSec > 0 ? plan.timeoutSec : options.timeoutSeconds;
  const request = {
    ...services,
    url,
    method,
    followRedirects,
    headers: { ...(markdown && { accept: "text/markdown, text/html;q=0.9, */*;q=0.8" }), ...plan.headers },
    body: await readBody(plan.body, cwd),
    timeoutMs: Math.min(seconds, MAX_TIMEOUT_SECONDS) * 1000,
  };
  const reply = await httpRequest(request, async (response) => {
    if (plan.outputFile === DISCARD) return { ...response, summary: {} };
    if (!destination || response.status >= 300) return receive(response);
    const size = await saveBody(response.body, destination);
    return { ...response, summary: { "Saved-To": destination, Size: `${size} bytes` } };
  });

  const output: LargeOutput =
    "summary" in reply
      ? {
          headers: { Status: `${reply.status} ${reply.statusText}`, URL: reply.url, ...reply.summary },
          body: "",
          label: "http",
        }
      : await describeReply(reply, { method, full, raw: !markdown && reply.content.kind !== "json" }, services);
  output.headers.Note = [
    output.headers.Note,
    destination && !("summary" in reply) && `Nothing was saved to ${destination}, since the request did not succeed.`,
    plan.insecure && "TLS certificates are always checked. For a private authority, set NODE_EXTRA_CA_CERTS.",
  ].flatMap((note) => (note ? [note].flat().map(String) : []));
  if (plan.includeResponseHeaders) addResponseHeaders(output, reply);
  else if (isFailure(reply.status)) output.headers.Location = reply.headers.location;
  if (plan.failOnHttpError && reply.status >= 400) throw await statusError(reply.status, output);
  return output;
}

/** The server's names stay in lower case, so that none can pass for one of ours. */
function addResponseHeaders(output: LargeOutput, { headers }: Pick<HttpResponse, "headers">): void {
  for (const name of ["Content-Type", "Content-Length", "Retry-After"]) delete output.headers[name];
  for (const [name, values = []] of Object.entries(headers).slice(0, 100)) {
    output.headers[name] = [values].flat().map((value) => clip(value, 2000));
  }
}

async function readBody(parts: readonly BodyPart[], cwd: string): Promise<Buffer | undefined> {
  const pieces = await Promise.all(parts.map((part) => readPart(part, cwd)));
  return parts.length > 0 ? Buffer.concat(pieces.flatMap((piece) => [Buffer.from("&"), piece]).slice(1)) : undefined;
}

async function readPart(part: BodyPart, cwd: string): Promise<Uint8Array> {
  if (typeof part === "string") return Buffer.from(part);
  const path = resolvePath(part.file, cwd);
  const file = await stat(path).catch(() => undefined);
  if (!file?.isFile()) throw new Error(`There is no file at ${path} to send. For a literal @, use --data-raw.`);
  if (file.size > MAX_UPLOAD_MB * 2 ** 20) throw new Error(`${path} is larger than the ${MAX_UPLOAD_MB} MB limit.`);
  const bytes = await readFile(path);
  return part.keepsNewlines ? bytes : Buffer.from(bytes.toString("latin1").replace(/[\r\n]/g, ""), "latin1");
}
