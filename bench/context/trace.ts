import { readFileSync } from "node:fs";
import { type Static, Type } from "typebox";
import { Value } from "typebox/value";

const size = Type.Integer({ minimum: 0 });
const Call = Type.Object({
  tool: Type.String(),
  file: Type.Optional(Type.Union([size, Type.Null()])),
  args: size,
  result: size,
  error: Type.Optional(Type.Unknown()),
});
const Trace = Type.Array(
  Type.Object({ user: size, replies: Type.Array(Type.Object({ text: size, calls: Type.Array(Call) })) }),
);

/** A session's shape: for each user turn, the characters of each reply, call and result. */
export type Trace = Static<typeof Trace>;
export type TracedCall = Static<typeof Call>;

export function readTrace(path: string): Trace {
  const trace: unknown = JSON.parse(new TextDecoder().decode(readFileSync(path)));
  if (Value.Check(Trace, trace)) return trace;
  const [error] = Value.Errors(Trace, trace);
  throw new Error(`${path} is not a trace: ${error?.instancePath} ${error?.message}.`);
}

/** Text of an exact length that no other seed shares, so that nothing is a duplicate by accident. */
export function filler(seed: string, length: number): string {
  let text = "";
  for (let line = 0; text.length < length; line++) text += `${seed} line ${line} of the recorded session text\n`;
  return text.slice(0, length);
}

/** Arguments whose JSON is as long as the recorded ones. */
export function argumentsOf({ tool, file, args }: TracedCall, seed: string): Record<string, unknown> {
  const path = `src/file-${file ?? 0}.ts`;
  const shape = (body: string): Record<string, unknown> => {
    const half = body.length >> 1;
    if (tool === "write") return { path, content: body };
    if (tool === "edit") return { path, edits: [{ oldText: body.slice(0, half), newText: body.slice(half) }] };
    return tool === "read" ? { path: `${"d".repeat(body.length)}/${path}` } : { command: body };
  };
  return shape(filler(seed, Math.max(1, args - JSON.stringify(shape("")).length)).replaceAll("\n", " "));
}
