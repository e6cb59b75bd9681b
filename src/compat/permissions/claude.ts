// Claude Code's permissions, as rules of the guard with the meaning that they have there.
import { homedir } from "node:os";
import { resolve } from "node:path";
import { piToolsFor } from "../../kit/claude-tools.ts";
import { errorMessage, isRecord } from "../../kit/output/text.ts";
import type { ForeignRule, Origin } from "../../kit/ports/set-up.ts";
import { type Findings, stringsIn } from "../set-up/pieces.ts";

type List = ForeignRule["list"];
type Meaning = Pick<ForeignRule, "kind" | "pattern">;

const LISTS = ["deny", "ask", "allow"] as const;
export const RESTRICTS = /"(deny|ask)"/i;
const ENTRY = /^([\w*.@-]+)\s*(?:\((.*)\))?$/s;

const NAMED = /^(Agent|Task|Skill)\(([\w:.-]*?[\w.-])(?:[: ]\*)?\)$/;

/** Where `/x` starts, and where any other relative path does. */
export interface Bases {
  root: string;
  cwd: string;
}

export function addPermissions(found: Findings, origin: Origin, permissions: unknown, bases: Bases): void {
  if (!isRecord(permissions)) {
    found.noteGrave(origin.path, "permissions", "It must be an object with allow, ask and deny.");
    if (RESTRICTS.test(JSON.stringify(permissions)))
      found.lostRules.push(`"permissions" in ${origin.path} is no object`);
    return;
  }
  found.noteUnused(origin.path, permissions, [...LISTS, "additionalDirectories"], "permissions.");
  for (const key of Object.keys(permissions).filter(
    (one) => /^(den|ask)/i.test(one) && one !== "deny" && one !== "ask",
  )) {
    found.lostRules.push(`"${key}" in ${origin.path} must be "deny" or "ask"`);
  }
  for (const list of LISTS) {
    for (const written of [permissions[list] ?? []].flat()) {
      const entry = typeof written === "string" ? written.trim() : JSON.stringify(written);
      try {
        const source = `${entry} in ${origin.path}`;
        const [, tool, name] = NAMED.exec(entry) ?? [];
        if (name && list === "ask") throw new Error(`Only a deny rule can name one ${tool}`);
        const named = name ? ({ kind: tool === "Skill" ? "skill" : "agent", name } as const) : undefined;
        const rules = named ? [] : meaningsOf(entry, list, bases).map((meaning) => ({ ...meaning, list, source }));
        found.add(origin, { kind: "rule", entry, list, rules, named });
      } catch (error) {
        if (list !== "allow") found.hasGraveProblem = true;
        found.note(origin.path, `${list}: ${entry}`, `${errorMessage(error)}.`);
      }
    }
  }
  for (const folder of stringsIn(permissions.additionalDirectories)) {
    const entry = `additionalDirectories: ${folder}`;
    const pattern = `${escaped(resolve(bases.cwd, folder.replace(/^~(?=\/|$)/, homedir())))}/**`;
    const rule: ForeignRule = { list: "allow", kind: "path", pattern, source: `${entry} in ${origin.path}` };
    found.add(origin, { kind: "rule", entry, list: "allow", rules: [rule] });
  }
}

/** Throws with why the entry has no effect. */
export function meaningsOf(entry: string, list: List, bases: Bases): Meaning[] {
  const [, tool = "", written] = ENTRY.exec(entry) ?? [];
  if (!tool) throw new Error("It is not of the form Tool or Tool(specifier)");
  const specifier = written?.trim();
  if (!specifier || (specifier === "*" && !PATH_TOOLS.test(tool))) return wholeTool(tool, list, bases);
  if (tool === "Bash") return [{ kind: "command", pattern: commandPattern(specifier) }];
  if (tool === "WebFetch") return [hostRule(specifier, list)];
  if (!PATH_TOOLS.test(tool)) throw new Error(`The guard has no rule for a part of ${tool}`);
  if (tool !== "Read" && tool !== "Edit") {
    const right = /Edit|Write/.test(tool) ? "Edit" : "Read";
    throw new Error(`Claude Code ignores a path for ${tool}, and so does the guard. Write ${right}(${specifier})`);
  }
  // A read denial also blocks edits.
  const kind = tool === "Edit" ? (list === "allow" ? "path" : "write") : list === "deny" ? "path" : "read";
  return [{ kind, pattern: pathGlob(specifier, list, bases) }];
}

const PATH_TOOLS = /^(Read|Edit|Write|MultiEdit|NotebookEdit|NotebookRead|Glob|Grep|LS)$/;

function wholeTool(tool: string, list: List, { cwd }: Bases): Meaning[] {
  if (tool === "Bash") return [{ kind: "command", pattern: "*" }];
  if (tool === "*" && list !== "allow") return [{ kind: "tool", pattern: "*" }];
  if (tool === "NotebookEdit") return [{ kind: "write", pattern: `${escaped(cwd)}/**/*.ipynb` }];
  const tools = tool === "Edit" ? ["edit", "write"] : piToolsFor(tool);
  if (!tools) throw new Error(`Pi has no tool like ${tool}`);
  // For these, a rule for the tool would allow too much, or nothing.
  if (list === "allow" && tool === "WebFetch") return [{ kind: "host-read", pattern: "*" }];
  if (list === "allow" && /Edit|Write/.test(tool)) return [{ kind: "write", pattern: `${escaped(cwd)}/**` }];
  return tools.map((pattern) => ({ kind: "tool", pattern }));
}

/** Only `*` is special there, and `git log:*` is an older way to write `git log *`. */
function commandPattern(specifier: string): string {
  const plain = specifier.replace(/\\([()])/g, "$1").replace(/\s*:\*$/, " *");
  return plain.replace(/\\(?!\*)|\?/g, "\\$&");
}

function hostRule(specifier: string, list: List): Meaning {
  const host = /^domain:\s*(\S+)$/.exec(specifier)?.[1];
  if (!host) throw new Error("Write WebFetch(domain:example.com)");
  return { kind: list === "allow" ? "host-read" : "host", pattern: host };
}

/** As in a `.gitignore`, but for where it starts. */
function pathGlob(specifier: string, list: List, { root, cwd }: Bases): string {
  if (specifier.startsWith("!")) throw new Error("A rule cannot make an exception. Narrow the other rule");
  const glob = specifier.replace(/(?<=[^/])\/$/, "/**").replace(/[()!+@|]/g, "\\$&");
  if (glob.startsWith("//")) return glob.slice(1);
  if (/^~(\/|$)/.test(glob)) return escaped(homedir()) + glob.slice(1);
  if (glob.startsWith("/")) return escaped(root) + glob;
  const [, ups = "", route = ""] = /^((?:\.\.?\/)*)(.*)$/s.exec(glob) ?? [];
  // `./.env` counts as a bare name there too.
  const isName = !route.includes("/") && (ups === "" || (ups === "./" && list !== "allow"));
  const isFolderAnywhere = ups === "" && list !== "allow" && /^[^/]+\/\*\*$/.test(route);
  return `${escaped(resolve(cwd, ups))}/${isName || isFolderAnywhere ? "**/" : ""}${route}`;
}

function escaped(path: string): string {
  return path
    .replaceAll("\\", "/")
    .replace(/[*?[\]{}()!+@|]/g, "\\$&")
    .replace(/\/$/, "");
}
