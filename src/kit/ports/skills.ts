import type { ExtensionContext } from "@earendil-works/pi-coding-agent";

/** A skill whose text is made at run time. */
export interface MadeSkill {
  name: string;
  description: string;
  /** Its relative paths start from this file's folder. */
  path: string;
  text: string;
}

export interface SkillsPort {
  /** The text of these skills for a message, leaving out those in context and those that do not exist. */
  load(names: readonly string[], ctx: ExtensionContext): Promise<string>;
  /** Offers one more skill. Returns false under `--no-skills`. */
  offer(skill: MadeSkill): boolean;
}
