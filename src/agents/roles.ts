import { parseFrontmatter } from "@earendil-works/pi-coding-agent";
import { errorMessage, isRecord, oneLine } from "../kit/output/text.ts";
import { readUserFile } from "../kit/settings/jsonc.ts";
import { EFFORTS } from "../kit/settings/models.ts";
import { NAME_PATTERN } from "./names.ts";
import { listRoleFiles, type RoleFile, roleName } from "./role-files.ts";

const KEYS = ["name", "description", "tools", "readonly", "restricted", "model", "thinking"];

export interface Role extends RoleFile {
  description: string;
  /** Undefined means all of the parent's. */
  tools?: string[];
  readOnly: boolean;
  restricted: boolean;
  model?: string;
  instructions: string;
  /** Keys of the frontmatter that mean nothing here, such as a mistyped one. */
  ignored: string[];
  /** The name that its file has, and that the model is shown. */
  fileName: string;
  /** The whole file, which is what the user consents to. */
  text: string;
}

export interface RoleCatalogue {
  roles: Map<string, Role>;
  /** Why a file could not be read, by its role name. */
  broken: Map<string, string>;
}

export function loadRoles(cwd: string): RoleCatalogue {
  const catalogue: RoleCatalogue = { roles: new Map(), broken: new Map() };
  for (const file of listRoleFiles(cwd)) {
    try {
      const role = parseRole(file, readUserFile(file.path) ?? "");
      catalogue.roles.set(role.name, role);
      catalogue.broken.delete(role.name);
    } catch (error) {
      // The role that it overrides must not run in its place.
      catalogue.roles.delete(file.name);
      catalogue.broken.set(file.name, oneLine(`The role file ${file.path} cannot be used: ${errorMessage(error)}`));
    }
  }
  return catalogue;
}

export function findRole({ roles, broken }: RoleCatalogue, written: string): Role {
  const name = roleName(written);
  const role =
    roles.get(name) ?? (broken.has(name) ? undefined : roles.values().find(({ fileName }) => fileName === name));
  if (!role)
    throw new Error(broken.get(name) ?? `There is no role "${written}". Use one of: ${[...roles.keys()].join(", ")}.`);
  return role;
}

export function parseRole(file: RoleFile, text: string): Role {
  const { frontmatter, body } = parseFrontmatter(text.trimStart().replaceAll("\u00a0", " "));
  if (!isRecord(frontmatter)) throw new Error("its frontmatter must be `key: value` lines.");
  if (body.startsWith("---")) throw new Error("its frontmatter is empty or has no closing --- line.");
  if (!body.trim()) throw new Error("it has no instructions below the frontmatter.");
  const fields = new Map(Object.entries(frontmatter).map(([key, value]) => [plainKey(key), value]));
  const string = (key: string): string | undefined => oneLine(String(fields.get(key) ?? "")) || undefined;
  const flag = (key: string): boolean => {
    const value = string(key.toLowerCase()) ?? "false";
    if (!/^(true|yes|false|no)$/i.test(value)) throw new Error(`"${key}" must be true or false, but is "${value}".`);
    return /^(true|yes)$/i.test(value);
  };
  const name = roleName(string("name") ?? file.name);
  if (!NAME_PATTERN.test(name)) throw new Error(`the name "${name}" may hold only a-z, 0-9, - and _.`);
  const model = string("model")?.replace(/^inherit$/i, "");
  const effort = string("thinking")?.toLowerCase();
  if (effort && !EFFORTS.some((level) => level === effort))
    throw new Error(`"thinking" must be one of ${EFFORTS.join(", ")}.`);
  const tools = string("tools") ?? "";
  const hasAllTools = !fields.has("tools") || /^(\*|all)$/i.test(tools);
  return {
    ...file,
    fileName: file.name,
    ignored: Object.keys(frontmatter).filter((key) => !KEYS.includes(plainKey(key))),
    name,
    description: string("description") ?? "",
    tools: hasAllTools ? undefined : tools.split(/[\s,;]+/).filter(Boolean),
    readOnly: flag("readOnly"),
    restricted: flag("restricted"),
    model: `${model ?? ""}${effort ? `:${effort}` : ""}` || undefined,
    instructions: body.trim(),
    text,
  };
}

function plainKey(key: string): string {
  return key.toLowerCase().replace(/[-_ ]/g, "");
}

/** What is wrong with the role files, one line each. */
export function problemsOf({ roles, broken }: RoleCatalogue): string[] {
  const partlyRead = [...roles.values()].filter(({ ignored }) => ignored.length > 0);
  return [
    ...broken.values(),
    ...partlyRead.map(({ path, ignored }) => oneLine(`${path} has keys that are ignored: ${ignored.join(", ")}.`)),
  ];
}
