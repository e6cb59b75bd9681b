// Reads instruction files with what they import, and keeps what it could not follow.
import { homedir } from "node:os";
import { basename, dirname, resolve } from "node:path";
import { errorMessage, oneLine } from "../../kit/output/text.ts";
import type { Kit } from "../../kit/owners/kit.ts";
import type { SetUpLine } from "../../kit/ports/set-up.ts";
import { disk } from "../../kit/process/disk.ts";
import { readUserFile } from "../../kit/settings/jsonc.ts";
import { globMatcher } from "../../kit/storage/glob.ts";
import { isWithin } from "../../kit/storage/paths.ts";
import { isSecretPath } from "../../kit/storage/secrets.ts";
import { say } from "../../kit/ui/say.ts";
import { projectFolders } from "../places.ts";
import type { SetUp } from "../set-up/set-up.ts";
import { claim } from "../set-up/trust.ts";
import { importsIn, splitRule, withoutComments } from "./markdown.ts";

const MAX_HOPS = 4;
const MAX_IMPORTS = 100;
/** `@types/node` and `@someone` are no files, and are not missed. */
const LOOKS_LIKE_FILE = /^(\.\.?|~)\/|\.(md|markdown|txt)$/i;

export interface Text {
  path: string;
  content: string;
}

/** `isOwn` is for the user's own files, which may import from anywhere. `isRule` ones may have frontmatter. */
export interface Source {
  path: string;
  isOwn?: boolean;
  isRule?: boolean;
  /** As Pi read it. */
  content?: string;
}

export class Reader {
  /** By file and subject, so that each is told once. */
  readonly problems = new Map<string, SetUpLine>();
  readonly #kit: Kit;
  readonly #setUp: SetUp;
  readonly #top: string;

  constructor(kit: Kit, setUp: SetUp) {
    this.#kit = kit;
    this.#setUp = setUp;
    this.#top = disk.real(projectFolders(setUp.project)[0] ?? setUp.project);
  }

  /** The file, then its imports. `seen` holds the real paths of those that need not come again, and gains these. */
  async read(source: Source, seen: Set<string>, hops = 0): Promise<Text[]> {
    const { path, isOwn } = source;
    const real = disk.real(path);
    if (seen.has(real) || this.#isExcluded(source)) return [];
    seen.add(real);
    // A link in a repository can lead to any file of the user's.
    if (source.content === undefined && hops === 0 && !(await this.#mayRead(real, path, isOwn))) return [];
    const whole = source.content ?? this.textOf(path);
    if (whole === undefined) return [];
    const { body, problem } = source.isRule ? splitRule(whole) : { body: whole, problem: undefined };
    if (problem) this.#note(path, "its paths", `It applies to all files, since ${problem}.`);
    if (!this.#setUp.reads("claude") || (hops > 0 && !/\.(md|markdown|txt)$/i.test(path)))
      return [{ path, content: body }];

    const content = /^AGENTS/.test(basename(path)) ? body : withoutComments(body);
    const texts = content.trim() ? [{ path, content }] : [];
    const imported = this.#importsOf(real, path, body).filter((target) => !seen.has(disk.real(target)));
    for (const [index, target] of imported.entries()) {
      const limit =
        hops >= MAX_HOPS ? `${MAX_HOPS} imports deep` : index >= MAX_IMPORTS ? `past the first ${MAX_IMPORTS}` : "";
      if (limit) this.#note(path, `the import of ${target}`, `It is ${limit}, so it is left out.`);
      else if (await this.#mayRead(disk.real(target), path, isOwn))
        texts.push(...(await this.read({ path: target, isOwn }, seen, hops + 1)));
    }
    return texts;
  }

  textOf(path: string): string | undefined {
    try {
      return readUserFile(path)?.replace(/\r\n?/g, "\n");
    } catch (error) {
      this.#note(path, "the whole file", `It cannot be read: ${errorMessage(error)}.`);
      return undefined;
    }
  }

  /** A project cannot leave out the user's own. */
  #isExcluded({ path, isOwn }: Source): boolean {
    const { home, project } = this.#setUp.found.excludes;
    const globs = isOwn ? home : [...home, ...project];
    const isExcluded = globs.length > 0 && globMatcher(globs)(path);
    if (isExcluded) this.problems.set(path, { path, what: "left out by claudeMdExcludes" });
    return isExcluded;
  }

  #importsOf(real: string, path: string, text: string): string[] {
    return importsIn(text).flatMap((spellings) => {
      const written = spellings.map((one) => one.replace(/^~(?=\/)/, homedir()));
      const targets = [dirname(path), dirname(real)].flatMap((base) => written.map((one) => resolve(base, one)));
      const target = targets.find((one) => disk.kind(one) === "file");
      const named = spellings.at(-1) ?? "";
      const isMissed = !target && LOOKS_LIKE_FILE.test(named) && !targets.some((one) => disk.kind(one));
      // A team's file often imports one that only some of them have.
      if (isMissed) this.#note(path, `the import @${named}`, "There is no such file.", false);
      return target ?? [];
    });
  }

  async #mayRead(real: string, from: string, isOwn: boolean | undefined): Promise<boolean> {
    const what = real === disk.real(from) ? "the whole file" : `the import of ${real}`;
    const closed = isSecretPath(real) ? "it holds credentials" : await this.#kit.ports.guard?.closes(real);
    if (closed) return this.#note(from, what, `It is left out: ${closed}.`);
    const isNear =
      isWithin(this.#top, real) || (!isWithin(this.#top, disk.real(dirname(from))) && isWithin(dirname(from), real));
    if (isOwn || isNear || this.#setUp.trustsImport(claim(from, `import ${real}`))) return true;
    return this.#note(from, what, "It lies outside the project, so it waits for /rig trust.");
  }

  #note(path: string, what: string, problem: string, isTold = true): false {
    const key = `${path}\0${what}`;
    const { ctx } = this.#kit.lifetime;
    if (isTold && ctx && !this.problems.has(key)) say(ctx, oneLine(`${path}: ${what}. ${problem}`), "warning");
    this.problems.set(key, { path, what, problem });
    return false;
  }
}
