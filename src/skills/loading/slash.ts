// `/name` for other agents' commands and skills. A name that Pi, the rig or another package has stays theirs.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { clip } from "../../kit/output/text.ts";
import type { SetUpLine } from "../../kit/ports/set-up.ts";
import type { SkillsSession } from "./catalogue.ts";
import type { Found } from "./foreign.ts";

/** Pi's editor takes these before any package sees them, and Pi does not export the list. */
const PI_COMMANDS = [
  ...["settings", "model", "tree", "thinking", "scoped-models", "export", "import", "share", "bug", "copy", "name"],
  ...["session", "changelog", "hotkeys", "fork", "clone", "trust", "login", "logout", "new", "compact", "resume"],
  ...["reload", "quit", "debug"],
];
const MAX_DESCRIPTION = 120;

export class SlashCommands {
  readonly #host: SkillsSession;
  /** By each name that it answers to, in lower case. */
  readonly #byName = new Map<string, Found>();
  readonly #menuNames = new Map<Found, string>();

  constructor(host: SkillsSession, listings: readonly Found[]) {
    this.#host = host;
    const aliases = host.kit.commands.list().flatMap((command) => Object.keys(command.aliases ?? {}));
    const taken = new Set([...PI_COMMANDS, ...aliases, ...host.pi.getCommands().map(({ name }) => name)]);
    const claim = (name: string, listing: Found): boolean => {
      const isFree = !taken.has(name.toLowerCase()) && !this.#byName.has(name.toLowerCase());
      if (isFree) this.#byName.set(name.toLowerCase(), listing);
      return isFree;
    };
    const offered = listings.filter(({ origin, isForUser }) => origin && isForUser);
    for (const listing of offered) {
      const names = [listing.name, `${prefixOf(listing)}:${listing.name}`].filter((name) => claim(name, listing));
      if (names[0]) this.#menuNames.set(listing, names[0]);
    }
    // `/commit` for `/git:commit`, where no other has that name.
    for (const listing of offered) claim(listing.name.replace(/^.*:/, ""), listing);
  }

  /**
   * Each is sent on as it was typed and expanded within the run, where Escape stops its commands. Without a UI there
   * is no menu, and Pi would exit before that run began.
   */
  register(ctx: ExtensionContext): void {
    if (!ctx.hasUI) return;
    const { pi } = this.#host;
    for (const [{ hint, description }, name] of this.#menuNames) {
      pi.registerCommand(name, {
        description: [hint, clip(description, MAX_DESCRIPTION)].filter(Boolean).join(" — "),
        handler: async (args) => pi.sendUserMessage(`/${name} ${args}`.trim(), { deliverAs: "followUp" }),
      });
    }
  }

  /** The command that opens a prompt. */
  opening(prompt: string): { listing: Found; args: string } | undefined {
    const [, name = "", args = ""] = /^\/(\S+)\s*(.*)$/s.exec(prompt) ?? [];
    const listing = this.#byName.get(name.toLowerCase());
    return listing && { listing, args: args.trim() };
  }

  describe(listing: Found): SetUpLine[] {
    const { path, name, isCommand } = listing;
    const typed = this.#menuNames.get(listing);
    const what = `the ${isCommand ? "command" : "skill"} ${typed ? `/${typed}` : name}`;
    const isRenamed = typed !== undefined && typed !== name;
    return [{ path, what }, ...(isRenamed ? [{ path, what, problem: `/${name} is another command here.` }] : [])];
  }
}

function prefixOf({ origin, isCommand }: Found): string {
  if (origin?.dialect !== "codex") return "claude";
  return isCommand ? "prompts" : "codex";
}
