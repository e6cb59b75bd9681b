// The files that another package's tool would go through, given a glob, or a folder and something to search for.
import { basename } from "node:path/posix";
import type { NamedValue } from "../../kit/effects.ts";
import { attempt } from "../../kit/process/disk.ts";
import { needlesOf } from "../../kit/process/shell/searches.ts";
import type { Sweep } from "../../kit/process/shell/types.ts";
import type { Work } from "../../kit/process/slices.ts";
import { splitGlob } from "../../kit/storage/glob.ts";
import { holds } from "./machine.ts";
import { rootOf } from "./paths.ts";
import { judgeSweep } from "./sweep.ts";
import { ask, type Objection, type Situation } from "./types.ts";

const MAX_SWEEPS = 32;
const WILDCARD = /[*?]|\{.*,.*\}/;
/** No regular expression starts with a star, and few have one next to a slash. */
const SURELY_GLOB = /^\*|\/\*|(?<!\.)\*\//;

interface Search {
  folder: string;
  sweep: Sweep;
}

export function* judgeOtherSweeps(values: readonly NamedValue[], situation: Situation): Work<Objection[]> {
  const { files, places, rules, tool } = situation;
  const ours = [rootOf(situation), ...places.folders];
  // Elsewhere, a path such as `/` more likely belongs to the tool's own service.
  const isOurs = ({ folder }: Search): boolean => ours.some((known) => holds(known, files.real(folder)));
  const searches = (yield* searchesIn(values, situation)).filter(isOurs);
  const found: Objection[] = [];
  if (searches.length > MAX_SWEEPS)
    found.push(ask("limit", `has over ${MAX_SWEEPS} globs or folders, too many to check`));
  for (const { folder, sweep } of searches.slice(0, MAX_SWEEPS)) {
    found.push(...(yield* judgeSweep({ path: folder, text: "." }, { ...sweep, isGuess: true }, situation)));
  }
  return rules.find("allow", ["tool"], tool) ? found.filter(({ code }) => code !== "limit") : found;
}

function* searchesIn(values: readonly NamedValue[], situation: Situation): Work<Search[]> {
  const textsOf = (...roles: NamedValue["role"][]): string[] =>
    values.filter(({ role }) => roles.includes(role)).map(({ text }) => text);
  const folders = new Set<string>();
  for (const text of textsOf("path", "folder")) {
    yield;
    const path = attempt(() => situation.locate(text));
    if (path && situation.files.kind(path) === "folder") folders.add(path);
  }
  const sought = textsOf("pattern").filter((text) => !SURELY_GLOB.test(text));
  const needles = sought.length > 0 ? needlesOf(sought) : undefined;
  const globs = textsOf("glob").filter((text) => !text.startsWith("!"));
  const bases = folders.size > 0 ? [...folders].slice(0, MAX_SWEEPS + 1) : [situation.caller.cwd];
  const expand = (patterns: string[], narrowing?: string[]): Search[] =>
    patterns
      .slice(0, MAX_SWEEPS + 1)
      .flatMap((pattern) => bases.flatMap((base) => searchFor(pattern, base, narrowing, situation) ?? []));
  const isSearchOfFolders = sought.length > 0 && globs.length === 0;
  return [
    ...expand([...globs, ...textsOf("path").filter((text) => WILDCARD.test(text))], needles),
    ...expand(textsOf("pattern").filter((text) => WILDCARD.test(text))),
    ...(isSearchOfFolders ? [...folders].map((folder) => ({ folder, sweep: { needles } })) : []),
  ];
}

function searchFor(
  pattern: string,
  from: string,
  needles: string[] | undefined,
  situation: Situation,
): Search | undefined {
  const isName = basename(pattern) === pattern;
  const { base, glob } = isName ? { base: "", glob: `**/${pattern}` } : splitGlob(pattern);
  const folder = attempt(() => situation.locate(/^[/~]/.test(pattern) ? base || "/" : `${from}/${base}`));
  if (folder === undefined) return undefined;
  const routes = glob === "" ? [] : [`/${glob}`, `/${glob}/**`];
  return { folder, sweep: { globs: routes.map((text) => ({ text })), needles } };
}
