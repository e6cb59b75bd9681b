// A call of `use_tool` stands for a call of the tool that it names.
import { isRecord } from "../output/text.ts";

type Input = Record<string, unknown>;

/** Models also put the arguments beside `tool`, or send them as a JSON string. */
export function normalizeUseToolCall({ tool, args, ...beside }: Input): { tool: unknown; args: unknown } {
  return { tool, args: typeof args === "string" ? parseOrKeep(args) : (args ?? beside) };
}

/** The tool and arguments that a call in the transcript comes to. */
export function unwrapCall(name: string, input: unknown): { tool: string; args: Input } {
  const given = isRecord(input) ? input : {};
  const { tool, args } = normalizeUseToolCall(name === "use_tool" ? given : {});
  if (typeof tool !== "string") return { tool: name, args: given };
  return { tool, args: isRecord(args) ? args : given };
}

function parseOrKeep(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // Pi's validation then says that args must be an object.
    return text;
  }
}
