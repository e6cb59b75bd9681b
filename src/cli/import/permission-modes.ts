// There the last matching pattern wins, and here the strictest, so no imported pattern allows more than it did.
import { BUILT_IN_MODES, type CustomModes, findMode, type Rules } from "../../guard/modes.ts";
import type { RuleKind } from "../../guard/settings.ts";
import { type Content, sectionOf, type Translation, textsOf } from "./translation.ts";

type CustomMode = CustomModes[string] & Rules;

const KINDS = new Map<string, RuleKind>([
  ["bash", "command"],
  ["path", "path"],
  ["external_directory", "path"],
  ["read", "read"],
  ["grep", "read"],
  ["find", "read"],
  ["ls", "read"],
  ["write", "write"],
  ["edit", "write"],
  ["tool", "tool"],
]);

export function fromPermissionModes({ defaultMode, cycleOrder, modes, ...rest }: Content): Translation {
  const leftOut = Object.keys(rest).filter((key) => key !== "$schema");
  const custom: CustomModes = {};
  for (const [name, mode] of Object.entries(sectionOf("modes", modes)))
    custom[customName(name)] = translateMode(name, mode, leftOut);
  const nameOf = (name: string): string => {
    const found = findMode(customName(name), custom) ?? findMode(name);
    if (!found) throw new Error(`"${name}" is not one of its modes`);
    // Its YOLO does not ask about paths outside the project.
    return found.base === "yolo" ? `${found.name}+` : found.name;
  };
  const guard = {
    modes: custom,
    mode: defaultMode === undefined ? undefined : nameOf(String(defaultMode)),
    cycle: cycleOrder === undefined ? undefined : textsOf("cycleOrder", cycleOrder).map(nameOf),
  };
  return { settings: { guard }, leftOut };
}

/** A project's file could only tighten. Its limits come over for every mode. */
export function fromProjectPermissionModes({ modes, ...rest }: Content): Translation {
  const leftOut = Object.keys(rest).filter((key) => key !== "$schema");
  const all = Object.entries(sectionOf("modes", modes)).map(([name, mode]) => translateMode(name, mode, leftOut));
  const ask = all.flatMap((mode) => [
    ...mode.ask,
    ...(mode.shell === "ask" ? ["command:*"] : []),
    ...(mode.edit === "ask" ? ["write:*"] : []),
  ]);
  return { settings: { guard: { ask, deny: all.flatMap((mode) => mode.deny) } }, leftOut };
}

/** The built-in modes cannot be redefined. */
function customName(name: string): string {
  return `${findMode(name) ? "my-" : ""}${name.trim().toLowerCase()}`;
}

function translateMode(name: string, content: unknown, leftOut: string[]): CustomMode {
  const at = `modes.${name}`;
  const { permission, sandbox, hideTools, ...rest } = sectionOf(at, content);
  const { allowWrite, denyRead, denyWrite, network, ...switches } = sectionOf(`${at}.sandbox`, sandbox);
  const { allowedDomains, deniedDomains } = sectionOf(`${at}.sandbox.network`, network);
  const rules = (kind: RuleKind, lists: Content): string[] =>
    Object.entries(lists).flatMap(([key, list]) => textsOf(`${at}.${key}`, list).map((text) => `${kind}:${text}`));
  const mode: CustomMode = {
    extends: BUILT_IN_MODES.find((known) => known === findMode(name)?.base) ?? "reader",
    // "." is the project, where the mode's own level decides.
    allow: [
      ...rules("write", { allowWrite }).filter((rule) => !/^write:(\.\/?|\/tmp)$/.test(rule)),
      ...rules("host", { allowedDomains }),
    ],
    ask: [],
    deny: [
      ...rules("read", { denyRead }),
      ...rules("write", { denyWrite }),
      ...rules("host", { deniedDomains }),
      ...rules("tool", { hideTools }),
    ],
  };
  leftOut.push(
    ...Object.keys(rest).map((key) => `${at}.${key}`),
    ...Object.keys(switches).map((key) => `${at}.sandbox.${key}`),
  );
  for (const [surface, verdicts] of Object.entries(sectionOf(`${at}.permission`, permission))) {
    const where = `${at}.permission.${surface}`;
    const patterns = typeof verdicts === "string" ? { "*": verdicts } : sectionOf(where, verdicts);
    const catchAll = Object.keys(patterns).indexOf("*");
    for (const [index, [pattern, typed]] of Object.entries(patterns).entries()) {
      const verdict = (["allow", "ask", "deny"] as const).find((known) => known === String(typed).trim().toLowerCase());
      if (!verdict) throw new Error(`"${where}" must hold only allow, ask or deny, but has ${JSON.stringify(typed)}`);
      const isOverridden = verdict === "allow" && index < catchAll;
      if (isOverridden || !addVerdict(mode, surface, pattern, verdict))
        leftOut.push(`${where} ${JSON.stringify(pattern)}`);
    }
  }
  return mode;
}

/** False when the guard has no way to say it. */
function addVerdict(mode: CustomMode, surface: string, pattern: string, verdict: keyof Rules): boolean {
  const kind = KINDS.get(surface);
  if (pattern !== "*") return kind !== undefined && mode[verdict].push(`${kind}:${pattern}`) > 0;
  // A catch-all becomes the mode's level, which leaves room for the exceptions after it.
  if (verdict === "ask" && kind === "command") mode.shell = "ask";
  else if (verdict === "ask" && kind === "write") mode.edit = "ask";
  else if (verdict === "allow") return findMode(mode.extends)?.edit === "allow" || kind === "read";
  else if (surface === "web_search") mode[verdict].push("tool:web_search");
  else if (!kind || surface === "external_directory" || kind === "tool") return false;
  else mode[verdict].push(`${kind}:*`);
  return true;
}
