// Ties the skills and commands that Pi does not load to a session.
import { dirname } from "node:path";
import {
  type BuildSystemPromptOptions,
  createSyntheticSourceInfo,
  type ExtensionContext,
} from "@earendil-works/pi-coding-agent";
import { oneLine } from "../../kit/output/text.ts";
import type { SetUpLine } from "../../kit/ports/set-up.ts";
import { say } from "../../kit/ui/say.ts";
import type { Catalogue, SkillsSession } from "./catalogue.ts";
import { OtherSkills } from "./foreign.ts";
import { SlashCommands } from "./slash.ts";

export class Others {
  readonly found: OtherSkills;
  readonly commands: SlashCommands;

  constructor(host: SkillsSession, catalogue: Catalogue, piFolders: string[], ctx: ExtensionContext) {
    const { setUp } = host.kit.ports;
    // `--no-skills` leaves the commands.
    const folders = (kind: "skills" | "commands") =>
      kind === "skills" && !host.isOwnOffered ? [] : (setUp?.folders(kind) ?? []);
    this.found = new OtherSkills(catalogue.discovered(), host.isOwnOffered ? piFolders : [], folders);
    this.commands = new SlashCommands(host, this.found.listings);
    this.commands.register(ctx);
    for (const listing of this.found.listings) listing.isForModel &&= !setUp?.denial("skill", [listing.name]);
    catalogue.others = this.found.listings;
    setUp?.readers.push(async () => this.#describe());
    for (const { path, problem = "", isForeign } of this.found.problems) {
      if (isForeign && problem.startsWith("It cannot")) say(ctx, oneLine(`${path}: ${problem}`), "warning");
    }
  }

  /** Beside Pi's own, so that the model knows of them. */
  addToPrompt(options: BuildSystemPromptOptions): void {
    const listed = new Set(options.skills?.map(({ filePath }) => filePath));
    const fresh = this.found.listings.filter(({ isCommand, path }) => !isCommand && !listed.has(path));
    const skills = fresh.map(({ name, description, path, isForModel }) => ({
      name,
      description,
      filePath: path,
      baseDir: dirname(path),
      sourceInfo: createSyntheticSourceInfo(path, { source: "pi-rig", baseDir: dirname(path) }),
      disableModelInvocation: !isForModel,
    }));
    options.skills = [...(options.skills ?? []), ...skills];
  }

  #describe(): SetUpLine[] {
    const { listings, problems } = this.found;
    return [
      ...listings.filter(({ origin }) => origin).flatMap((listing) => this.commands.describe(listing)),
      ...problems.filter(({ isForeign }) => isForeign),
    ];
  }
}
