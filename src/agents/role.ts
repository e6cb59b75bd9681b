// One role file: Pi's or Claude Code's Markdown, or Codex's TOML.
import { oneLine } from "../kit/output/text.ts";
import { isNo, isYes, namesIn, plainKey, readFrontmatter } from "../kit/settings/frontmatter.ts";
import { EFFORTS, findEffort } from "../kit/settings/models.ts";
import { parseToml } from "../kit/settings/toml.ts";
import { NAME_PATTERN } from "./names.ts";
import { inPlugin, type RoleFile, roleName } from "./role-files.ts";
import { forbidsWriting, type RoleTools, toolsOf } from "./role-tools.ts";

const KEYS = [
  ...["name", "description", "tools", "readonly", "restricted", "model", "thinking"],
  ...["disallowedtools", "allowedtools", "effort", "maxturns", "skills", "isolation", "permissionmode", "hooks"],
  ...["developerinstructions", "modelreasoningeffort", "sandboxmode"],
  // These only change how an agent looks.
  ...["color", "nicknamecandidates"],
];

export interface Role extends RoleFile, RoleTools {
  description: string;
  readOnly: boolean;
  restricted: boolean;
  model?: string;
  instructions: string;
  /** Their text joins its instructions. */
  skills: string[];
  /** It works in a worktree unless the call says otherwise. */
  isIsolated: boolean;
  /** Requests to the model in one job. */
  maxTurns?: number;
  /** In Claude Code's format. */
  hooks?: unknown;
  /** The name that its file has, and that the model is shown. */
  fileName: string;
  /** The whole file, which is what the user consents to. */
  text: string;
}

class Fields {
  readonly #values: Map<string, unknown>;

  constructor(written: Record<string, unknown>) {
    this.#values = new Map(Object.entries(written).map(([key, value]) => [plainKey(key), value]));
  }

  raw(key: string): unknown {
    return this.#values.get(plainKey(key));
  }

  text(key: string): string | undefined {
    return oneLine(String(this.raw(key) ?? "")) || undefined;
  }

  flag(key: string): boolean {
    const value = this.text(key) ?? "false";
    if (!isYes(value) && !isNo(value)) throw new Error(`"${key}" must be true or false, but is "${value}".`);
    return isYes(value);
  }

  count(key: string): number | undefined {
    const value = this.text(key);
    if (value && !/^[1-9]\d*$/.test(value)) throw new Error(`"${key}" must be a number above 0, but is "${value}".`);
    return value ? Number(value) : undefined;
  }
}

export function parseRole(file: RoleFile, text: string): Role {
  const { written, instructions } = /\.toml$/i.test(file.path) ? fromToml(text) : fromMarkdown(text);
  const fields = new Fields(written);
  const name = roleName(fields.text("name") ?? file.name.replace(/^.*:/, ""));
  if (!NAME_PATTERN.test(name)) throw new Error(`the name "${name}" may hold only a-z, 0-9, - and _.`);
  const tools = toolsOf(listedTools(fields, file), fields.raw("disallowedTools"), file.origin !== undefined);
  const mode = fields.text("permissionMode") ?? fields.text("sandbox_mode") ?? "default";
  const ignored = Object.keys(written).filter((key) => !KEYS.includes(plainKey(key)));
  const notes = [
    ignored.length > 0 && `has keys that are ignored: ${ignored.join(", ")}.`,
    !/^(default|plan|read-only|workspace-write)$/i.test(mode) &&
      `asks for the mode ${mode}, but gets the main agent's.`,
    ...tools.notes.map((note) => `is read in part: ${note}`),
  ];
  return {
    ...file,
    ...tools,
    notes: notes.filter((note) => note !== false),
    fileName: file.name,
    name: inPlugin(name, file.origin),
    description: fields.text("description") ?? "",
    readOnly: fields.flag("readOnly") || /^(plan|read-only)$/i.test(mode) || forbidsWriting(tools),
    restricted: fields.flag("restricted"),
    model: modelOf(fields),
    instructions,
    skills: namesIn(fields.raw("skills")),
    isIsolated: fields.text("isolation")?.toLowerCase() === "worktree",
    maxTurns: fields.count("maxTurns"),
    hooks: fields.raw("hooks"),
    text,
  };
}

function fromMarkdown(text: string): { written: Record<string, unknown>; instructions: string } {
  const { fields, body } = readFrontmatter(text.replaceAll("\u00a0", " "));
  if (body.startsWith("---")) throw new Error("its frontmatter has no closing --- line.");
  if (!body) throw new Error("it has no instructions below the frontmatter.");
  return { written: fields, instructions: body };
}

function fromToml(text: string): { written: Record<string, unknown>; instructions: string } {
  const written = parseToml(text);
  const instructions = String(written.developer_instructions ?? "").trim();
  if (!instructions) throw new Error("it has no developer_instructions.");
  return { written, instructions };
}

/** A bare `tools:` means none in a role of Pi's own, and all in Claude Code's. */
function listedTools(fields: Fields, { origin }: RoleFile): unknown {
  const listed = fields.raw("tools") === undefined ? fields.raw("allowed-tools") : fields.raw("tools");
  return origin && !listed ? undefined : listed;
}

function modelOf(fields: Fields): string | undefined {
  const model = fields.text("model")?.replace(/^inherit$/i, "") ?? "";
  const key = ["thinking", "effort", "model_reasoning_effort"].find((one) => fields.text(one));
  if (!key) return model || undefined;
  const effort = findEffort(fields.text(key)?.replace(/^none$/i, "off") ?? "");
  if (!effort) throw new Error(`"${key}" must be one of ${EFFORTS.join(", ")}.`);
  return `${model}:${effort}`;
}
