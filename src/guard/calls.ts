// What a tool call would do.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Effect } from "../kit/effects.ts";
import { isRecord } from "../kit/text.ts";
import type { Tools } from "../kit/tools.ts";

type Input = Record<string, unknown>;

/** The calls that these make pass the guard as themselves. */
const DISPATCHERS = new Set(["codemode", "tool_search"]);

export function effectsOf(name: string, input: Input, tools: Tools, pi: ExtensionAPI): Effect[] {
  const known = tools.get(name)?.effects(input) ?? standardEffects(name, input);
  if (known) return known;
  const info = pi.getAllTools().find((tool) => tool.name === name);
  if (DISPATCHERS.has(name) && info?.sourceInfo.source === "builtin") return [];
  const { readOnlyHint = false, openWorldHint = true } = info?.annotations ?? {};
  return [{ kind: "unknown", what: `the tool ${name}`, readOnly: readOnlyHint, openWorld: openWorldHint }];
}

/** Pi's own tools, and another package's replacement that takes the same arguments. */
function standardEffects(name: string, input: Input): Effect[] | undefined {
  const { command, path } = input;
  if (name === "bash" && typeof command === "string") return [{ kind: "run", command }];
  if (["grep", "find", "ls"].includes(name)) return [{ kind: "read", path: String(path || ".") }];
  if (typeof path !== "string") return undefined;
  if (name === "read") return [{ kind: "read", path }];
  if (name === "write") return [{ kind: "write", path, diff: marked("+", input.content) }];
  if (name !== "edit") return undefined;
  const edits = (Array.isArray(input.edits) ? input.edits : [input]).filter(isRecord);
  const diff = edits.map(({ oldText, newText }) => `${marked("-", oldText)}\n${marked("+", newText)}`).join("\n\n");
  return [{ kind: "write", path, diff }];
}

function marked(sign: string, text: unknown): string {
  return (
    sign +
    String(text ?? "")
      .replace(/\n$/, "")
      .replaceAll("\n", `\n${sign}`)
  );
}

/**
 * Pi lets a later `tool_call` handler change the input in place. `check` sees each change as it is
 * made, and blocks the call by throwing.
 */
export function watchInput(input: Input, check: (changed: Input) => void): void {
  for (const key of Object.keys(input)) {
    let value = input[key];
    Object.defineProperty(input, key, {
      get: () => value,
      set(changed: unknown) {
        if (changed !== value) check({ ...input, [key]: changed });
        value = changed;
      },
    });
  }
}
