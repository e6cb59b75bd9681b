// Patterns in the syntax of `.gitignore`, and the files of them that ripgrep obeys.
import { basename, dirname } from "node:path/posix";
import { attempt, type Files } from "../../../kit/process/disk.ts";
import type { Work } from "../../../kit/process/slices.ts";
import { globMatcher } from "../../../kit/storage/glob.ts";
import { holds, routeFrom } from "../machine.ts";
import { repositoryAround } from "./repository.ts";

const MAX_FILE_BYTES = 256 * 1024;
/** The first of these that speaks of a path decides, and of its kind the nearest. */
const FILE_NAMES = [".rgignore", ".ignore", ".gitignore", ".git/info/exclude"];

export interface Pattern {
  /** It starts with `!`. */
  isNegated: boolean;
  /** It is matched against the whole route, and not a name at any depth. */
  isAnchored: boolean;
  matches(route: string, isFolder: boolean): boolean;
}

export function patternOf(line: string, ignoresCase = false): Pattern {
  const isNegated = line.startsWith("!");
  const written = line.slice(isNegated ? 1 : 0).trimEnd();
  const body = written.replace(/\/$/, "").replace(/^\*\*\/(?=[^/]+$)/, "");
  const isAnchored = body.includes("/");
  const glob = body
    .replace(/^\//, "")
    // picomatch would take `a/**` to match `a`, and these characters for a regular expression's.
    .replace(/\/\*\*$/, "/**/*")
    .replace(/(?<!\\)[()|+"]/g, "\\$&");
  const options = { nocase: ignoresCase, nonegate: true, noextglob: true, posix: true };
  // picomatch would drop a leading `./`, with which a pattern matches nothing.
  const matches = glob.startsWith("./") ? undefined : attempt(() => globMatcher([glob], options));
  return {
    isNegated,
    isAnchored,
    matches: (route, isFolder) =>
      (isFolder || !written.endsWith("/")) && (matches?.(isAnchored ? route : basename(route)) ?? false),
  };
}

export type Mention = "ignored" | "maybe-ignored" | "kept";

export class IgnoreFiles {
  readonly #root: string;
  readonly #files: Files;
  readonly #patterns = new Map<string, Pattern[]>();
  readonly #tops = new Map<string, string | undefined>();

  constructor(root: string, files: Files) {
    this.#root = root;
    this.#files = files;
  }

  /** Undefined if no file speaks of it. */
  *mention(path: string, isFolder: boolean): Work<Mention | undefined> {
    const parent = dirname(path);
    if (!this.#tops.has(parent)) this.#tops.set(parent, repositoryAround(parent, this.#files));
    const top = this.#tops.get(parent);
    for (const name of FILE_NAMES) {
      const last = name.startsWith(".git") ? top : "/";
      for (const folder of last === undefined ? [] : foldersUp(parent, last)) {
        const patterns = yield* this.#read(`${folder}/${name}`);
        const route = routeFrom(folder, path);
        const found = patterns.findLast(({ matches }) => matches(route, isFolder));
        if (!found) continue;
        if (found.isNegated) return "kept";
        // ripgrep misplaces the anchored patterns of a file above the folder that it is given.
        const isMisplaced = !holds(this.#root, folder) && found.isAnchored;
        return isMisplaced ? "maybe-ignored" : "ignored";
      }
    }
    return undefined;
  }

  *#read(file: string): Work<Pattern[]> {
    const known = this.#patterns.get(file);
    if (known) return known;
    const patterns: Pattern[] = [];
    const bytes = this.#files.bytes(file, 0, MAX_FILE_BYTES);
    // The part that was not read could take back any line.
    const text = bytes && bytes.length < MAX_FILE_BYTES ? bytes.toString() : "";
    for (const line of text.split("\n").filter((one) => /^[^#]/.test(one) && one.trim() !== "")) {
      yield;
      patterns.push(patternOf(line));
    }
    this.#patterns.set(file, patterns);
    return patterns;
  }
}

function foldersUp(folder: string, last: string): string[] {
  return folder === last || dirname(folder) === folder ? [folder] : [folder, ...foldersUp(dirname(folder), last)];
}
