// Which instruction files apply: to all of the project, or to the paths that a call touches.
import { homedir } from "node:os";
import { dirname, join, relative, sep } from "node:path";
import type { Caller } from "../../kit/caller.ts";
import { disk } from "../../kit/process/disk.ts";
import { isWithin } from "../../kit/storage/paths.ts";
import { homeFolder, projectFolders } from "../places.ts";
import type { SetUp } from "../set-up/set-up.ts";
import type { Reader, Source, Text } from "./reader.ts";
import { AGENTS_NAMES, existing, filesOf, type Rule, rulesIn } from "./sources.ts";

/** Other people's code, whose instructions are not the project's. */
const FOREIGN = /(^|[\\/])(node_modules|\.git|\.?venv|site-packages)([\\/]|$)/;

export class Scopes {
  readonly #setUp: SetUp;
  readonly #reader: Reader;
  readonly #folders: string[];
  readonly #rules = new Map<string, Rule[]>();

  constructor(setUp: SetUp, reader: Reader) {
    this.#setUp = setUp;
    this.#reader = reader;
    this.#folders = projectFolders(setUp.project);
  }

  pathRules(): Rule[] {
    return this.#ruleFolders()
      .flatMap(({ folder }) => this.#rulesIn(folder))
      .filter(({ globs }) => globs.length > 0);
  }

  /** The user's first, then each folder from the root down. */
  standingSources(byPi: Text[]): Source[] {
    const setUp = this.#setUp;
    const chain = ancestorsOf(setUp.project);
    const always = (folder: string): Source[] => this.#rulesIn(folder).filter(({ globs }) => globs.length === 0);
    const [claude, codex] = [homeFolder("claude"), homeFolder("codex")];
    const own = [
      ...byPi.filter(({ path }) => !chain.includes(dirname(path))),
      ...(setUp.usesHome("codex") ? existing(codex, AGENTS_NAMES).slice(0, 1) : []),
      ...(setUp.usesHome("claude") ? [...existing(claude, ["CLAUDE.md"]), ...always(claude)] : []),
    ];
    const inFolder = (folder: string): Source[] => {
      const files = [...byPi.filter(({ path }) => dirname(path) === folder), ...filesOf(folder, setUp)];
      const hasRules = setUp.reads("claude") && this.#folders.includes(folder);
      return [
        ...files.filter(({ path }) => !isWithin(claude, path)),
        ...(hasRules ? always(join(folder, ".claude")) : []),
      ];
    };
    return [...own.map((source) => ({ ...source, isOwn: true })), ...chain.flatMap(inFolder)];
  }

  sourcesFor(paths: string[], { child }: Caller): Source[] {
    const [top = this.#setUp.project] = this.#folders;
    // An isolated child touches its own copy of the repository, and gets the instructions of the user's.
    const inProject = (path: string): string =>
      child?.root && isWithin(child.root, path) ? join(child.repository ?? top, relative(child.root, path)) : path;
    const files = paths.map(inProject).filter((path) => isWithin(top, path) && !FOREIGN.test(relative(top, path)));
    const folders = new Set(files.flatMap((path) => ancestorsOf(disk.kind(path) === "folder" ? path : dirname(path))));
    const nested = [...folders].filter(
      (folder) => isWithin(top, folder) && !isWithin(folder, this.#setUp.project) && folder !== homedir(),
    );
    const ruleFolders = [
      ...this.#ruleFolders(),
      ...(this.#setUp.reads("claude") ? nested.map((base) => ({ base, folder: join(base, ".claude") })) : []),
    ];
    const rules = ruleFolders.flatMap(({ base, folder }) => {
      const routes = files
        .filter((path) => isWithin(base, path))
        .map((path) => relative(base, path).split(sep).join("/"));
      const applies = ({ globs, matches }: Rule): boolean =>
        globs.length > 0 ? routes.some(matches) : nested.includes(base);
      return this.#rulesIn(folder)
        .filter(applies)
        .map(({ path }) => this.sourceAt(path));
    });
    const plain = nested.filter((folder) => !folder.endsWith(`${sep}.claude`));
    return [...plain.flatMap((folder) => filesOf(folder, this.#setUp)), ...rules];
  }

  /** Each `.claude` with rules for all of the project, and where their globs start. */
  #ruleFolders(): { folder: string; base: string }[] {
    const setUp = this.#setUp;
    const own = setUp.usesHome("claude") ? [{ folder: homeFolder("claude"), base: setUp.project }] : [];
    const projects = this.#folders.map((base) => ({ folder: join(base, ".claude"), base }));
    return setUp.reads("claude") ? [...own, ...projects] : [];
  }

  #rulesIn(folder: string): Rule[] {
    const rules = this.#rules.get(folder) ?? rulesIn(join(folder, "rules"), this.#reader);
    this.#rules.set(folder, rules);
    return rules;
  }

  sourceAt(path: string): Source {
    const isOwn = this.#setUp.usesHome("claude") && isWithin(join(homeFolder("claude"), "rules"), path);
    return { path, isOwn, isRule: isOwn || path.includes(`${sep}.claude${sep}rules${sep}`) };
  }

  /** Imports come back with the file that names them. */
  wasEverSent(path: string): boolean {
    const { isOwn, isRule } = this.sourceAt(path);
    const folder = dirname(path).replace(/[\\/]\.claude$/, "");
    const isInProject = isWithin(this.#folders[0] ?? this.#setUp.project, path);
    return Boolean(
      isOwn || (isInProject && (isRule || filesOf(folder, this.#setUp).some((file) => file.path === path))),
    );
  }
}

/** From the root down, with the folder itself. */
function ancestorsOf(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [...ancestorsOf(dirname(folder)), folder];
}
