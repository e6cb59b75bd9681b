// Which values count as secrets. Masking an ordinary one would corrupt whatever else holds that text.
import { attempt } from "../../kit/process/disk.ts";
import { isSecretName } from "../sandbox/environment.ts";

export const MIN_LENGTH = 8;
const MAX_PLAIN_LENGTH = 15;

const ALSO_SECRET = /(^|_)(PASS|PASSPHRASE|SALT)$|_PWD$|(PASSWORD|SECRET|TOKEN)$/i;
const PUBLISHED = /(^|_)(PUBLIC|PUBLISHABLE)(_|$)/i;
/** `AUTH_DOMAIN` and `TOKEN_FILE` only say something about a secret. */
const DESCRIPTIVE =
  /(^|_)(ID|NAME|USER|USERNAME|EMAIL|HOST|DOMAIN|URL|URI|FILE|PATH|DIR|SOCK|TYPE|METHOD|PROVIDER|HEADER|PREFIX|REGION|BUCKET|MODEL|VERSION|COMMIT|SHA|ISSUER|AUDIENCE|SCOPES?|TTL|EXPIRY|AT)$/i;

const PLAIN = /^([A-Z]?[a-z_. -]+|[A-Z_]+|[\d.]+[a-z]{0,3})$/;
const PATH = /^((~|\.{1,2})\/|\/[a-z.][a-z\d._-]*\/|\/(Users|Library)\/|[A-Z]:\\)/;
/** Stands for a value: a variable, a command that prints it, or a blank to fill in. */
const REFERENCE = /^(\$[{(].*|\$[A-Z][A-Z\d_]+|[A-Z]+(?:_[A-Z]+)+|![a-z]+ .*|<.*>|(.)\2+)$/;
const URL_START = /^[a-z][\w+.:-]{0,30}:\/\//i;
const URL_PASSWORD = /:\/\/[^\s:/]*:([^\s/?]+)@/g;
/** As in a connection string or a query. */
const INNER_PAIR = /(?<!\w)(\w+)=([^\s;&]+)/g;
const LONG_RUN = /[A-Za-z\d]{20,}/g;

/** Of a setting in a file that holds credentials, where a token is one under any name. */
export function secretsInSetting(name: string, value: string): string[] {
  const words = wordsOf(name);
  if (PUBLISHED.test(words)) return passwordsIn(value);
  const named = secretsInVariable(name, value);
  if (URL_START.test(value)) return [...named, ...randomRuns(withoutHost(value))];
  const isToken = !DESCRIPTIVE.test(words) && !/\s/.test(value) && randomRuns(value).length > 0;
  return isToken && isUnusual(value) ? [...named, value] : named;
}

/** Of a variable, which only its name or a password inside it can mark as a secret. */
export function secretsInVariable(name: string, value: string): string[] {
  const isWhole = namesSecret(name) && !URL_START.test(value);
  // A line is the unit, so that a value is found whatever its line ends, indentation or line numbers.
  const lines = isWhole ? value.split(/[\r\n]+/).map((line) => line.trim()) : [];
  const secretLines = lines.filter((line) => isUnusual(line) && !line.startsWith("-----"));
  return [...secretLines, ...passwordsIn(value)];
}

function passwordsIn(value: string): string[] {
  const inUrls = [...value.matchAll(URL_PASSWORD)].map(([, password = ""]) => password);
  const inPairs = [...value.matchAll(INNER_PAIR)].flatMap(([, name = "", text = ""]) =>
    namesSecret(name) ? text : [],
  );
  const decoded = (text: string): string => attempt(() => decodeURIComponent(text)) ?? text;
  return [...inUrls, ...inPairs].flatMap((text) => [text, decoded(text)]).filter(isUnusual);
}

function namesSecret(name: string): boolean {
  const words = wordsOf(name);
  if (PUBLISHED.test(words) || DESCRIPTIVE.test(words)) return false;
  return isSecretName(words) || ALSO_SECRET.test(words);
}

/** `clientSecret` and `api-key` in the spelling of a variable. */
function wordsOf(name: string): string {
  return name.replace(/([a-z])([A-Z])/g, "$1_$2").replace(/[.-]/g, "_");
}

function isUnusual(value: string): boolean {
  if (value.length < MIN_LENGTH || PATH.test(value) || REFERENCE.test(value)) return false;
  return value.length > MAX_PLAIN_LENGTH || !PLAIN.test(value);
}

function randomRuns(text: string): string[] {
  return (text.match(LONG_RUN) ?? []).filter((run) => /\d/.test(run) && /\D/.test(run));
}

function withoutHost(url: string): string {
  return url.replace(/\/\/([^/]*@)?[^/]*/, "//$1");
}
