// The skills and commands that Pi does not load: other agents', and its own whose frontmatter is not quite YAML.
import { basename, dirname, join, relative, sep } from "node:path";
import { parseFrontmatter } from "@earendil-works/pi-coding-agent";
import { errorMessage, oneLine } from "../../kit/output/text.ts";
import type { Origin, SetUpLine } from "../../kit/ports/set-up.ts";
import { attempt, disk } from "../../kit/process/disk.ts";
import { isNo } from "../../kit/settings/frontmatter.ts";
import { readUserFile } from "../../kit/settings/jsonc.ts";
import { filesBelow, foldersBelow } from "../../kit/storage/walk.ts";
import { isForUserOnly, type Listing, openSkill, type Skill } from "./skill.ts";

const NAME = /^[\w][\w.:-]*$/;
const COMMAND_FILE = /(?<!(?:^|[\\/])(?:README|CLAUDE|AGENTS))\.(md|MD)$/;
const MAX_DESCRIPTION = 1024;
const KNOWN_KEYS = [
  ...["name", "description", "when-to-use", "argument-hint", "arguments", "allowed-tools", "hooks", "context", "agent"],
  ...["disable-model-invocation", "user-invocable", "model", "effort", "thinking", "paths", "globs"],
  // These are only about the file.
  ...["license", "version", "author", "metadata", "compatibility", "tags", "category"],
];

export interface Found extends Listing {
  isForModel: boolean;
  isForUser: boolean;
  hint: string;
}

export class OtherSkills {
  /** Strongest first: skills before commands, and the user's before the project's, as in Claude Code. */
  readonly listings: Found[] = [];
  readonly problems: (SetUpLine & { isForeign: boolean })[] = [];
  readonly #seen: Set<string>;
  readonly #known: readonly Listing[];

  /** `known` are those that Pi has loaded. */
  constructor(
    known: readonly Listing[],
    piFolders: readonly string[],
    folders: (kind: "skills" | "commands") => Origin[],
  ) {
    this.#known = known;
    this.#seen = new Set(known.map(({ path }) => disk.real(path)));
    const paths = new Set(known.map(({ path }) => path));
    // One that Pi can read and has left out is switched off.
    for (const path of piFolders.flatMap(skillFilesIn).filter((one) => !paths.has(one) && isRejectedByPi(one))) {
      this.#add({ name: basename(dirname(path)), description: "", path });
    }
    for (const folder of folders("skills")) {
      for (const path of skillFilesIn(folder.path)) {
        this.#add({ name: basename(dirname(path)), description: "", path, origin: { ...folder, path } });
      }
    }
    for (const folder of folders("commands")) {
      for (const path of filesBelow(folder.path, COMMAND_FILE)) {
        const origin = { ...folder, path };
        this.#add({ name: commandName(folder, path), description: "", path, origin, isCommand: true });
      }
    }
  }

  #add(listing: Listing): void {
    const real = disk.real(listing.path);
    if (this.#seen.has(real)) return;
    this.#seen.add(real);
    try {
      // A link in a repository can lead to any file of the user's.
      if (!/\.md$/i.test(real)) throw new Error("It is a link to a file that is not Markdown.");
      this.#keep(openSkill(listing));
    } catch (error) {
      this.#note(
        listing,
        errorMessage(error).replace(/^The skill .* cannot be read from .*?: /, "It cannot be read: "),
      );
    }
  }

  #keep(skill: Skill): void {
    const { path, origin, isCommand, fields } = skill;
    const written = !isCommand && typeof fields.name === "string" && NAME.test(fields.name) ? fields.name : skill.name;
    const name = this.#freeName([origin?.plugin?.name, written].filter(Boolean).join(":").replace(/\s+/g, "-"), skill);
    const hint = fields["argument-hint"] ?? "";
    this.listings.push({
      ...{ name, path, origin, isCommand, description: descriptionOf(skill) },
      isForModel: !isForUserOnly(skill),
      isForUser: !isNo(fields["user-invocable"]),
      hint: oneLine(Array.isArray(hint) ? `[${hint.join(", ")}]` : String(hint)),
    });
    const ignored = Object.keys(fields).filter((key) => !KNOWN_KEYS.includes(key));
    if (origin && ignored.length > 0) this.#note({ ...skill, name }, `No effect in Pi: ${ignored.join(", ")}.`);
  }

  /** Teams keep one command for both agents, in their two spellings. Codex's keeps the name that it has there. */
  #freeName(name: string, { origin, isCommand }: Skill): string {
    if (!NAME.test(name)) throw new Error("Its name may hold only letters, digits and _.:-. Rename it.");
    const holderOf = (one: string): Listing | undefined =>
      [...this.#known, ...this.listings].find((listing) => listing.name.toLowerCase() === one.toLowerCase());
    const stronger = holderOf(name);
    if (!stronger) return name;
    if (origin?.dialect === "codex" && isCommand && !holderOf(`prompts:${name}`)) return `prompts:${name}`;
    throw new Error(`${stronger.path} has the same name, and is used. Rename one of them.`);
  }

  #note({ path, name, origin, isCommand }: Listing, problem: string): void {
    const what = `the ${isCommand ? "command" : "skill"} ${name}`;
    this.problems.push({ path, what, problem, isForeign: origin !== undefined });
  }
}

function skillFilesIn(root: string): string[] {
  if (disk.kind(root) === "file") return [root];
  const mainFile = (folder: string): string | undefined => disk.list(folder).find((name) => /^skill\.md$/i.test(name));
  return foldersBelow(root, (folder) => mainFile(folder) !== undefined).flatMap((folder) => {
    const name = mainFile(folder);
    return name ? [join(folder, name)] : [];
  });
}

function isRejectedByPi(path: string): boolean {
  const description = attempt(() => parseFrontmatter(readUserFile(path) ?? "").frontmatter.description);
  return basename(path) !== "SKILL.md" || typeof description !== "string" || !description.trim();
}

/** A subfolder is a namespace: `git/commit.md` is `/git:commit`. */
function commandName(folder: Origin, path: string): string {
  return (relative(folder.path, path) || basename(path)).replace(/\.md$/i, "").replaceAll(sep, ":");
}

/** Without one, the first line of its text. */
function descriptionOf({ fields, body }: Skill): string {
  const written = [fields.description, fields["when-to-use"]].filter((part) => typeof part === "string").join(" ");
  const firstLine = body.replace(/^#+\s*/, "").replace(/\n.*/s, "");
  return oneLine(written.trim() || firstLine).slice(0, MAX_DESCRIPTION);
}
