// The skills that exist: Pi's own list first, then other agents', then the rig's.
import { type ExtensionAPI, loadSkillsFromDir } from "@earendil-works/pi-coding-agent";
import type { Kit } from "../../kit/owners/kit.ts";
import type { MadeSkill } from "../../kit/ports/skills.ts";
import { packagePath } from "../../kit/storage/paths.ts";
import type { Listing } from "./skill.ts";

export interface SkillsSession {
  pi: ExtensionAPI;
  kit: Kit;
  settings: { library: boolean; trustedFolders: string[] };
  made: MadeSkill[];
  /** False under `--no-skills`. */
  isOwnOffered: boolean;
}

export class Catalogue {
  /** Those that Pi does not load. */
  others: readonly Listing[] = [];
  readonly #host: SkillsSession;
  #library: Listing[] | undefined;

  constructor(host: SkillsSession) {
    this.#host = host;
  }

  /** What Pi discovered, and so what passed project trust and `--no-skills`. */
  discovered(): Listing[] {
    return this.#host.pi
      .getCommands()
      .filter(({ source }) => source === "skill")
      .map(({ name, description = "", sourceInfo }) => ({
        name: name.slice("skill:".length),
        description,
        path: sourceInfo.path,
      }));
  }

  all(): Listing[] {
    const { settings, made, isOwnOffered } = this.#host;
    const own = isOwnOffered && settings.library ? this.#readLibrary() : [];
    const byName = Map.groupBy([...this.discovered(), ...this.others, ...made, ...own], ({ name }) =>
      name.toLowerCase(),
    );
    return [...byName.values()].flatMap((listings) => listings.slice(0, 1));
  }

  find(name: string): Listing | undefined {
    const wanted = name.toLowerCase();
    const all = this.all();
    const inPlugin = (listing: Listing): boolean => listing.name.toLowerCase().endsWith(`:${wanted}`);
    return all.find((listing) => listing.name.toLowerCase() === wanted) ?? all.find(inPlugin);
  }

  /** The skill whose main file this is. */
  at(path: string): Listing | undefined {
    if (!/\.md$/i.test(path)) return undefined;
    const candidates = /[\\/]skill\.md$/i.test(path) ? this.all() : this.discovered();
    return candidates.find((listing) => listing.path === path);
  }

  #readLibrary(): Listing[] {
    this.#library ??= loadSkillsFromDir({ dir: packagePath("skills"), source: "pi-rig" }).skills.map(
      ({ name, description, filePath }) => ({ name, description, path: filePath }),
    );
    return this.#library;
  }
}
