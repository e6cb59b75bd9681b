// Codex's rules: calls of `prefix_rule` in Starlark, of which the plain ones with literal arguments are read.
import { errorMessage } from "../../kit/output/text.ts";
import type { ForeignRule, Origin } from "../../kit/ports/set-up.ts";
import { escapeWildcards } from "../../kit/storage/glob.ts";
import type { Findings } from "../set-up/pieces.ts";
import { type Statement, statementsIn } from "./starlark.ts";

const MAX_PREFIXES = 256;
const LISTS = new Map<unknown, ForeignRule["list"]>([
  ["allow", "allow"],
  ["prompt", "ask"],
  ["forbidden", "deny"],
]);
const RESTRICTS = /forbidden|prompt/;

export function addCodexRules(found: Findings, origin: Origin): void {
  const add = (text: string): Record<string, unknown> => {
    for (const statement of statementsIn(text)) {
      try {
        addRule(found, origin, statement);
      } catch (error) {
        found.note(origin.path, `line ${statement.line}`, `${errorMessage(error)}.`);
        if (RESTRICTS.test(statement.text))
          found.lostRules.push(`line ${statement.line} of ${origin.path} is not understood`);
      }
    }
    return {};
  };
  found.read(origin.path, add, RESTRICTS);
}

function addRule(found: Findings, origin: Origin, { name, args }: Statement): void {
  if (name !== "prefix_rule" || !args) throw new Error("Only prefix_rule(…) with plain strings and lists is read");
  const list = LISTS.get(args.get("decision") ?? args.get(1) ?? "allow");
  if (!list) throw new Error('Its decision must be "allow", "prompt" or "forbidden"');
  const prefixes = prefixesOf(args.get("pattern") ?? args.get(0));
  const entry = prefixes.join(", ");
  const justification = args.get("justification");
  const source = `${entry} in ${origin.path}${typeof justification === "string" ? `: ${justification}` : ""}`;
  // There, an allowed command also runs without the sandbox.
  const kinds = list === "allow" ? (["command", "outside"] as const) : (["command"] as const);
  const rules = prefixes.flatMap((prefix) =>
    kinds.map((kind) => ({ list, kind, pattern: `${escapeWildcards(prefix)} *`, source })),
  );
  found.add(origin, { kind: "rule", entry, list, rules });
}

function prefixesOf(pattern: unknown): string[] {
  if (!Array.isArray(pattern) || pattern.length === 0) throw new Error("Its pattern must be a list of words");
  let prefixes: string[][] = [[]];
  for (const word of pattern) {
    const choices: unknown[] = [word].flat();
    if (choices.length === 0 || !choices.every((choice) => typeof choice === "string")) {
      throw new Error("Each part of its pattern must be a word, or a list of words");
    }
    prefixes = prefixes.flatMap((prefix) => choices.map((choice) => [...prefix, choice]));
    if (prefixes.length > MAX_PREFIXES)
      throw new Error(`Its pattern stands for over ${MAX_PREFIXES} commands. Split it`);
  }
  return prefixes.map((words) => words.join(" "));
}
