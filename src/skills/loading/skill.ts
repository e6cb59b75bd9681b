// One skill's file.
import { dirname } from "node:path";
import { errorMessage } from "../../kit/output/text.ts";
import type { Origin } from "../../kit/ports/set-up.ts";
import type { MadeSkill } from "../../kit/ports/skills.ts";
import { isYes, readFrontmatter } from "../../kit/settings/frontmatter.ts";
import { readUserFile } from "../../kit/settings/jsonc.ts";

export interface Listing extends Omit<MadeSkill, "text"> {
  text?: string;
  /** Set for a file of another agent's set-up. */
  origin?: Origin;
  /** It is a prompt for one occasion, and does not stay loaded. */
  isCommand?: boolean;
}

export interface Skill extends Listing {
  folder: string;
  /** The frontmatter as written, and its fields with their names in lower case and with hyphens. */
  head: string;
  fields: Record<string, unknown>;
  body: string;
}

/** Reads the file each time, so that an edit applies without `/reload`. */
export function openSkill(listing: Listing): Skill {
  try {
    const text = listing.text ?? readUserFile(listing.path);
    if (text === undefined) throw new Error("it no longer exists; run /reload");
    const { fields: written, head, body } = readFrontmatter(text);
    const fields = Object.fromEntries(
      Object.entries(written).map(([key, value]) => [key.toLowerCase().replaceAll("_", "-"), value]),
    );
    return { ...listing, folder: dirname(listing.path), head, fields, body };
  } catch (error) {
    throw new Error(`The skill ${listing.name} cannot be read from ${listing.path}: ${errorMessage(error)}.`);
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
  return isYes(fields["disable-model-invocation"]);
}
