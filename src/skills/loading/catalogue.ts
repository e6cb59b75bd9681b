// The skills that exist: Pi's own list first, then the rig's.
import { basename, dirname } from "node:path";
import { type ExtensionAPI, loadSkillsFromDir, parseFrontmatter } from "@earendil-works/pi-coding-agent";
import { errorMessage, isRecord } from "../../kit/output/text.ts";
import type { Kit } from "../../kit/owners/kit.ts";
import type { MadeSkill } from "../../kit/ports/skills.ts";
import { readUserFile } from "../../kit/settings/jsonc.ts";
import { packagePath } from "../../kit/storage/paths.ts";

export interface SkillsSession {
  pi: ExtensionAPI;
  kit: Kit;
  settings: { library: boolean; trustedFolders: string[] };
  made: MadeSkill[];
  /** False under `--no-skills`. */
  isOwnOffered: boolean;
}

export type Listing = Omit<MadeSkill, "text"> & { text?: string };

export interface Skill extends Listing {
  folder: string;
  /** The frontmatter as written, and its fields with their names in lower case. */
  head: string;
  fields: Record<string, unknown>;
  body: string;
}

export class Catalogue {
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
    const byName = Map.groupBy([...this.discovered(), ...made, ...own], ({ name }) => name.toLowerCase());
    return [...byName.values()].flatMap((listings) => listings.slice(0, 1));
  }

  find(name: string): Listing | undefined {
    return this.all().find((listing) => listing.name.toLowerCase() === name.toLowerCase());
  }

  /** The skill whose main file this is. */
  at(path: string): Listing | undefined {
    if (!/\.md$/i.test(path)) return undefined;
    const candidates = basename(path) === "SKILL.md" ? this.all() : this.discovered();
    return candidates.find((listing) => listing.path === path);
  }

  #readLibrary(): Listing[] {
    this.#library ??= loadSkillsFromDir({ dir: packagePath("skills"), source: "pi-rig" }).skills.map(
      ({ name, description, filePath }) => ({ name, description, path: filePath }),
    );
    return this.#library;
  }
}

/** Reads the file each time, so that an edit applies without `/reload`. */
export function openSkill(listing: Listing): Skill {
  try {
    const text = (listing.text ?? readUserFile(listing.path))?.replace(/\r\n?/g, "\n");
    if (text === undefined) throw new Error("it no longer exists; run /reload");
    const { frontmatter, body } = parseFrontmatter(text);
    const entries = Object.entries(isRecord(frontmatter) ? frontmatter : {});
    const fields = Object.fromEntries(entries.map(([key, value]) => [key.toLowerCase(), value]));
    return { ...listing, folder: dirname(listing.path), head: text.slice(0, text.lastIndexOf(body)), fields, body };
  } catch (error) {
    // A YAML error goes on to quote the lines around it.
    const why = errorMessage(error).replace(/:?\n.*/s, "");
    throw new Error(`The skill ${listing.name} cannot be read from ${listing.path}: ${why}.`);
  }
}

/** For work that nobody asked for by name. The doctor reports the files that are passed over. */
export function openReadable(listings: readonly (Listing | undefined)[]): Skill[] {
  return listings.flatMap((listing) => {
    try {
      return listing ? [openSkill(listing)] : [];
    } catch {
      return [];
    }
  });
}

export function isForUserOnly({ fields }: Skill): boolean {
  return fields["disable-model-invocation"] === true;
}
