import { ArgumentError } from "../../kit/owners/argument-error.ts";
import type { Body, BodyPart, HttpArgs } from "./plan.ts";

const LONG_NAMES: Record<string, string> = {
  X: "request",
  H: "header",
  d: "data",
  u: "user",
  A: "user-agent",
  m: "max-time",
  o: "output",
  L: "location",
  i: "include",
  I: "head",
  G: "get",
  f: "fail",
  k: "insecure",
  s: "silent",
  S: "show-error",
};
const TAKES_VALUE = /^(request|header|data(-raw|-binary|-urlencode)?|json|user|user-agent|max-time|output|url)$/;
const SUPPORTED = "-X -H -d --data-raw --data-binary --data-urlencode --json -G -I -u -A -L -i -m -o -f --url";

export interface Curl {
  args: HttpArgs;
  headerLines: string[];
  /** At most one. */
  bodies: Body[];
  /** The data, when `-G` moves it to the URL. */
  query: string[];
  readsStdin: boolean;
}

/** Reads curl's arguments. curl itself is never run. */
export function parseCurl(words: readonly string[], stdin: string | undefined): Curl {
  const curl: Curl = { args: {}, headerLines: [], bodies: [], query: [], readsStdin: false };
  const { args, headerLines } = curl;
  const parts: BodyPart[] = [];
  let type = "application/x-www-form-urlencoded";
  let isGet = false;

  function addData(value: string, keepsNewlines: boolean): void {
    if (value === "@-") {
      if (stdin === undefined) throw new ArgumentError("@- in curlArgs reads stdin, which was not given.");
      curl.readsStdin = true;
      parts.push(keepsNewlines ? stdin : stdin.replace(/[\r\n]/g, ""));
    } else parts.push(value.startsWith("@") ? { file: value.slice(1), keepsNewlines } : value);
  }

  const actions: Record<string, (value: string) => unknown> = {
    url(url) {
      if (args.url) throw new ArgumentError("curlArgs holds more than one URL. Make one call for each.");
      args.url = url;
    },
    request: (method) => (args.method = method),
    head: () => Object.assign(args, { method: "HEAD", includeResponseHeaders: true }),
    get: () => (isGet = true),
    header: (line) => headerLines.push(line),
    "user-agent": (name) => headerLines.push(`User-Agent: ${name}`),
    user: (login) =>
      headerLines.push(
        `Authorization: Basic ${Buffer.from(login.includes(":") ? login : `${login}:`).toString("base64")}`,
      ),
    data: (value) => addData(value, false),
    "data-binary": (value) => addData(value, true),
    "data-raw": (value) => parts.push(value),
    "data-urlencode": (value) => parts.push(urlEncoded(value)),
    json(value) {
      type = "application/json";
      addData(value, true);
    },
    "max-time"(seconds) {
      args.timeoutSec = Number(seconds);
      if (!(args.timeoutSec >= 0)) throw new ArgumentError(`--max-time takes seconds, not "${seconds}".`);
    },
    output: (path) => (args.outputFile = path),
    location: () => (args.followRedirects = true),
    include: () => (args.includeResponseHeaders = true),
    fail: () => (args.failOnHttpError = true),
    "fail-with-body": () => (args.failOnHttpError = true),
    insecure: () => (args.insecure = true),
    silent() {},
    "show-error"() {},
    compressed() {},
  };
  for (const { flag, name, value } of optionsOf(words)) {
    if (!Object.hasOwn(actions, name))
      throw new ArgumentError(`The curl flag ${flag} is not supported. Use: ${SUPPORTED}.`);
    actions[name]?.(value);
  }
  if (isGet) curl.query = parts.map(asQuery);
  else if (parts.length > 0) curl.bodies = [{ parts, type }];
  return curl;
}

/** Splits `-sSL`, `-XPOST` and `--url=x`. A bare word is the URL. */
function* optionsOf(words: readonly string[]): Generator<{ flag: string; name: string; value: string }> {
  const rest = words.slice(words[0] === "curl" ? 1 : 0);
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    const [, long, longValue, short, shortTail] = /^--([^=]*)(?:=(.*))?$|^-(.)(.+)?$/s.exec(word) ?? [];
    if (long === undefined && short === undefined) {
      yield { flag: "--url", name: "url", value: word };
      continue;
    }
    const [flag, name] = short ? [`-${short}`, LONG_NAMES[short] ?? ""] : [`--${long}`, long ?? ""];
    const value = TAKES_VALUE.test(name) ? (longValue ?? shortTail ?? rest.shift()) : "";
    if (value === undefined) throw new ArgumentError(`The curl flag ${flag} needs a value.`);
    if (shortTail && !TAKES_VALUE.test(name)) rest.unshift(`-${shortTail}`);
    yield { flag, name, value };
  }
}

function urlEncoded(value: string): string {
  if (/^[^=]*@[^=]*$/.test(value)) throw new ArgumentError("--data-urlencode cannot read a file here. Give name=text.");
  const equals = value.indexOf("=");
  return (equals > 0 ? value.slice(0, equals + 1) : "") + encodeURIComponent(value.slice(equals + 1).toWellFormed());
}

function asQuery(part: BodyPart): string {
  if (typeof part !== "string") throw new ArgumentError("-G cannot take its data from a file here. Use query.");
  return part;
}
