// Which of the files and folders below a root a command takes, by its flags and the ignore files.
import { basename } from "node:path/posix";
import type { Files } from "../../../kit/process/disk.ts";
import type { Sweep } from "../../../kit/process/shell/types.ts";
import type { Work } from "../../../kit/process/slices.ts";
import { globMatcher, type Matcher } from "../../../kit/storage/glob.ts";
import { holds, routeFrom } from "../machine.ts";
import type { Situation } from "../types.ts";
import { type Certainty, weakest } from "./certainty.ts";
import { IgnoreFiles, type Pattern, patternOf } from "./ignore-files.ts";

const AS_IN_PROGRAMS = { nobrace: true, noextglob: true, nonegate: true, posix: true };
/** Absolute, or with `..`, `//` or an inner `.`. */
const ROUNDABOUT = /^\/|\/\/|(^|\/)\.\.(\/|$)|\/\.(\/|$)/;

/** The folder that a command is given. */
export interface Start {
  path: string;
  /** The same, as the command spells it. */
  text: string;
  cwd?: string;
}

export class Filter {
  readonly #root: string;
  /** What ripgrep puts before a route when it matches a glob. Undefined where that is not followed. */
  readonly #prefix: string | undefined;
  readonly #skipsHidden: boolean;
  readonly #isNamed: Matcher | undefined;
  readonly #isExcluded: Matcher;
  readonly #isExcludedFolder: Matcher;
  readonly #globs: Pattern[];
  readonly #ignoreFiles: IgnoreFiles | undefined;
  /** ripgrep's own settings can switch its ignore files off. */
  readonly #mayIgnoreNothing: boolean;

  constructor(root: string, start: Start, sweep: Sweep, { files, env }: Situation) {
    const { only, except = [], exceptFolders = [], globs = [] } = sweep;
    this.#root = root;
    this.#prefix = prefixOf(start, files);
    this.#skipsHidden = sweep.skipsHidden ?? false;
    this.#isNamed = only && globMatcher(only, { nocase: true, nonegate: true, posix: true });
    this.#isExcluded = globMatcher(except, AS_IN_PROGRAMS);
    this.#isExcludedFolder = globMatcher(exceptFolders, AS_IN_PROGRAMS);
    this.#globs = globs.map(({ text, ignoresCase }) => patternOf(text, ignoresCase));
    this.#ignoreFiles = sweep.obeysIgnoreFiles ? new IgnoreFiles(root, files) : undefined;
    this.#mayIgnoreNothing = Boolean(env.RIPGREP_CONFIG_PATH);
  }

  *takes(path: string, isFolder: boolean): Work<Certainty> {
    const isGuess = this.#prefix === undefined && this.#globs.some(({ isAnchored }) => isAnchored);
    return weakest(yield* this.#takes(path, isFolder), isGuess ? "maybe" : "yes");
  }

  /** In ripgrep's order: globs, ignore files, names, and last whether it is hidden. */
  *#takes(path: string, isFolder: boolean): Work<Certainty> {
    const name = basename(path);
    if (isFolder ? this.#isExcludedFolder(name) : this.#isExcluded(name)) return "no";
    const byGlobs = this.#byGlobs(path, isFolder);
    if (byGlobs) return byGlobs;
    const mention = this.#ignoreFiles && (yield* this.#ignoreFiles.mention(path, isFolder));
    if (mention === "ignored" && !this.#mayIgnoreNothing) return "no";
    const taken = mention === undefined || mention === "kept" ? "yes" : "maybe";
    if (!isFolder && this.#isNamed) return this.#isNamed(name) ? taken : "no";
    return this.#skipsHidden && name.startsWith(".") && mention !== "kept" ? "no" : taken;
  }

  /** Undefined where they leave it open. */
  #byGlobs(path: string, isFolder: boolean): Certainty | undefined {
    const unplaced = this.#prefix === undefined ? this.#globs.filter(({ isAnchored }) => isAnchored) : [];
    if (unplaced.some(({ isNegated }) => !isNegated)) return "maybe";
    const route = (this.#prefix ?? "") + routeFrom(this.#root, path);
    const last = this.#globs.findLast((glob) => !unplaced.includes(glob) && glob.matches(route, isFolder));
    if (last) return last.isNegated ? "no" : "yes";
    return !isFolder && this.#globs.some(({ isNegated }) => !isNegated) ? "no" : undefined;
  }
}

/** ripgrep matches a glob against a path as it was given, less the folder that it runs in. */
function prefixOf({ text, cwd }: Start, files: Files): string | undefined {
  const here = cwd === undefined ? undefined : files.real(cwd);
  const route = here !== undefined && holds(here, text) ? `./${routeFrom(here, text)}` : text;
  return ROUNDABOUT.test(route) ? undefined : route.replace(/\/?$/, "/").replace(/^\.\//, "");
}
