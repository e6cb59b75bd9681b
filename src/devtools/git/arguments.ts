import { ArgumentError } from "../../kit/owners/argument-error.ts";

const DEFAULT_COUNT = 30;
const MAX_COUNT = 1000;

const LOG_SWITCHES = [
  "--no-merges",
  "--merges",
  "--decorate",
  "--all",
  "--first-parent",
  "--reverse",
  "--graph",
].concat(["--oneline", "--stat", "--name-only", "--name-status", "--follow", "-i"]);
const LOG_VALUES = ["--max-count", "--skip", "--author", "--since", "--until", "--after", "--before", "--grep"];
const STATUS_SWITCHES = ["-s", "--short", "-b", "--branch", "-sb", "--porcelain", "--porcelain=v1"];

/** The whole command line for `status` or `log`. Only listed options pass, so nothing can write or run a program. */
export function gitArguments([verb = "status", ...words]: readonly string[]): string[] {
  if (verb !== "status" && verb !== "log")
    throw new ArgumentError(`This tool runs only status and log, not "${verb}". Use bash for other git commands.`);
  const divider = words.includes("--") ? words.indexOf("--") : words.length;
  const options = words.slice(0, divider);
  const paths = words.slice(divider + 1);
  if (verb === "log") return ["log", ...logOptions(options), "--", ...paths];
  const named = options.filter((word) => !STATUS_SWITCHES.includes(word));
  const unknown = named.find((word) => word.startsWith("-"));
  if (unknown) throw new ArgumentError(`status takes only paths, not ${unknown}. Use bash for other options.`);
  return ["status", "--porcelain=v1", "--branch", "--", ...named, ...paths];
}

function logOptions(words: readonly string[]): string[] {
  const options = ["--oneline", "--no-color", `--max-count=${DEFAULT_COUNT}`];
  const revisions: string[] = [];
  const queue = [...words];
  for (let word = queue.shift(); word !== undefined; word = queue.shift()) {
    const spelled = word.replace(/^-n$/, "--max-count").replace(/^-n?(\d+)$/, "--max-count=$1");
    const [name = "", attached] = spelled.split(/=(.*)/s);
    if (!word.startsWith("-")) revisions.push(word);
    else if (LOG_SWITCHES.includes(word)) options.push(word);
    else if (LOG_VALUES.includes(name)) options.push(`${name}=${checkedValue(name, attached ?? queue.shift())}`);
    else
      throw new ArgumentError(
        `log does not take ${word} here. Use ${[...LOG_VALUES, ...LOG_SWITCHES].join(" ")}, or bash.`,
      );
  }
  return [...options, ...revisions];
}

function checkedValue(name: string, value: string | undefined): string {
  if (value === undefined) throw new ArgumentError(`${name} needs a value.`);
  if (name === "--max-count" && !(/^\d+$/.test(value) && Number(value) <= MAX_COUNT))
    throw new ArgumentError(`The count must be a whole number up to ${MAX_COUNT}. Page with --skip.`);
  return value;
}
