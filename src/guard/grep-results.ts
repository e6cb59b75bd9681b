// Pi's grep is judged by the folder that it searches, so what it finds below is judged afterwards.
import { join } from "node:path/posix";
import { judgePath } from "./policy/paths.ts";
import type { Situation } from "./policy/types.ts";

/** A match is `file:12: text`, and a line around one `file-11- text`. */
const FOUND_IN = /^(.+?)(?::\d+:|-\d+-) /;
const MAX_NAMED = 5;

/** The output without the lines of credentials and denied files; undefined if it has none. */
export function withoutGuardedLines(output: string, folder: string, situation: Situation): string | undefined {
  if (situation.files.kind(folder) !== "folder") return undefined;
  const closing = (path: string): boolean =>
    judgePath(path, "read", "tool", situation).some(
      ({ action, code }) => action === "deny" || code === "credential" || code === "rule",
    );
  // The user was asked about a folder of credentials itself.
  if (closing(folder)) return undefined;
  const lines = output.split("\n").map((text) => ({ text, file: FOUND_IN.exec(text)?.[1] ?? "" }));
  const closed = [...new Set(lines.map(({ file }) => file))].filter(
    (file) => file && closing(join(folder, situation.files.spell(file))),
  );
  if (closed.length === 0) return undefined;
  const named = `${closed.slice(0, MAX_NAMED).join(", ")}${closed.length > MAX_NAMED ? " and more" : ""}`;
  const kept = lines.filter(({ file }) => !closed.includes(file)).map(({ text }) => text);
  return [...kept, `[The guard left out the matches in ${named}: credentials, or denied by a rule.]`].join("\n");
}
