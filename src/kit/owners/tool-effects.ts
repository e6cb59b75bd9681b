// What a call of any tool would do: ours, Pi's or another package's.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Effect } from "../effects.ts";
import { isRecord } from "../output/text.ts";
import { fileOpenedByPi } from "../pi-internals/file-lookup.ts";
import { namedValues } from "./named-values.ts";
import type { Tools } from "./tools.ts";

type Input = Record<string, unknown>;

/** The calls that these make take the path as themselves. */
const DISPATCHERS = new Set(["codemode", "tool_search"]);

export function effectsOf(name: string, input: Input, cwd: string, tools: Tools, pi: ExtensionAPI): Effect[] {
  const known = tools.get(name)?.effects(input) ?? standardEffects(name, input, cwd);
  if (known) return known;
  const info = pi.getAllTools().find((tool) => tool.name === name);
  if (DISPATCHERS.has(name) && info?.sourceInfo.source === "builtin") return [];
  const { readOnlyHint = false, openWorldHint = true } = info?.annotations ?? {};
  const values = namedValues(input);
  return [{ kind: "unknown", what: `the tool ${name}`, readOnly: readOnlyHint, openWorld: openWorldHint, values }];
}

/** Pi's own tools, and another package's replacement that takes the same arguments. */
function standardEffects(name: string, input: Input, cwd: string): Effect[] | undefined {
  if (name === "bash" && typeof input.command === "string") return [{ kind: "run", command: input.command }];
  if (name === "grep" || name === "find" || name === "ls") {
    const folder = String(input.path || ".");
    return [{ kind: "read", path: folder, file: fileOpenedByPi(name, folder, cwd) }];
  }
  const { path } = input;
  if (typeof path !== "string" || (name !== "read" && name !== "write" && name !== "edit")) return undefined;
  const file = fileOpenedByPi(name, path, cwd);
  if (name === "read") return [{ kind: "read", path, file }];
  const diff = name === "write" ? marked("+", input.content) : diffOfEdits(input);
  return [{ kind: "write", path, file, diff }];
}

function diffOfEdits(input: Input): string {
  const edits = (Array.isArray(input.edits) ? input.edits : [input]).filter(isRecord);
  const hunks = edits.map(({ oldText, newText, replaceAll }) => {
    const scope = replaceAll ? "@@ every occurrence\n" : "";
    return `${scope}${marked("-", oldText)}\n${marked("+", newText)}`;
  });
  return hunks.join("\n\n");
}

function marked(sign: string, text: unknown): string {
  const lines = String(text ?? "").replace(/\n$/, "");
  return sign + lines.replaceAll("\n", `\n${sign}`);
}
