// Finding skills, for the model and the user.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { clip, oneLine } from "../../kit/output/text.ts";
import { alignColumns } from "../../kit/ui/columns.ts";
import { findWhole, inContext } from "./blocks.ts";
import type { Loader } from "./loader.ts";
import { isForUserOnly, type Listing, openReadable, openSkill } from "./skill.ts";

const MAX_MATCHES = 8;
const STEM_LENGTH = 5;
/** Columns taken by the mark, the gaps and the padding of a notice. */
const MARGINS = 8;

/** The best matches for a few words; all of them for none, or when nothing matches. */
function search<Item extends Listing>(skills: readonly Item[], query: string): Item[] {
  const stems = (query.toLowerCase().match(/[\p{L}\d]{3,}/gu) ?? []).map((word) => word.slice(0, STEM_LENGTH));
  const count = (text: string): number => stems.filter((stem) => text.toLowerCase().includes(stem)).length;
  const score = ({ name, description }: Item): number => 2 * count(name) + count(description);
  const matches = skills.filter((skill) => score(skill) > 0).sort((a, b) => score(b) - score(a));
  return matches.length > 0 ? matches.slice(0, MAX_MATCHES) : [...skills];
}

export async function runSkillTool(
  loader: Loader,
  { name = "", query = "", args }: { name?: string; query?: string; args?: string },
  ctx: ExtensionContext,
): Promise<string> {
  const wanted = name.trim().replace(/^\/?(skill:)?/, "");
  const listing = loader.catalogue.find(wanted);
  if (listing) {
    const skill = openSkill(listing);
    const denial = loader.host.kit.ports.setUp?.denial("skill", [skill.name, wanted]);
    if (denial) throw new Error(denial);
    if (isForUserOnly(skill)) throw new Error(`Only the user can load ${skill.name}, with /skill:${skill.name}.`);
    return loader.deliver([skill], ctx, { inResult: true, args: args?.trim() });
  }
  const offered = openReadable(loader.catalogue.all()).filter((skill) => !isForUserOnly(skill));
  const rows = search(offered, wanted || query).map(
    (skill) => `${skill.name}: ${clip(oneLine(skill.description), 200)}`,
  );
  const list = rows.length > 0 ? ["Load one with {name}:", ...rows].join("\n") : "No skills are available.";
  if (wanted) throw new Error(`There is no skill "${wanted}". ${list}`);
  return list;
}

export function listForUser({ catalogue }: Loader, query: string, ctx: ExtensionContext): string {
  const present = inContext(ctx);
  const skills = search(openReadable(catalogue.all()), query);
  const room = (process.stdout.columns ?? 100) - Math.max(...skills.map(({ name }) => name.length)) - MARGINS;
  const rows = skills.map((skill) => [
    present.some((text) => findWhole(skill, text) !== undefined) ? "*" : "",
    oneLine(skill.name),
    clip(oneLine(skill.description), Math.max(20, room)),
  ]);
  return rows.length > 0 ? alignColumns(rows).join("\n") : "No skills are available.";
}
