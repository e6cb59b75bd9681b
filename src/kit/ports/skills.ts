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
  /** One skill's text for a child's instructions; undefined if there is none that can be read. */
  textOf(name: string): Promise<string | undefined>;
  /** The main files of the skills and commands that Pi's own list lacks. */
  otherFiles(): string[];
  /** Whether `/name` is a command or skill of another agent's set-up. */
  isCommand(name: string): boolean;
  /** Offers one more skill. Returns false under `--no-skills`. */
  offer(skill: MadeSkill): boolean;
}
