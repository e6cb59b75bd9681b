// What the sandbox keeps from a command, and may lend it: a secret, a socket, or something that git needs.
import { escapeWildcards } from "../../kit/storage/glob.ts";
import { holds, routeFrom } from "./machine.ts";
import { judgePath } from "./paths.ts";
import { ask, deny, type Objection, type Situation } from "./types.ts";

type Lent = "use" | "socket" | "env" | "registry" | "git";

export function judgeLoan(kind: Lent, subject: string, doing: string, situation: Situation): Objection[] {
  const { rules, places } = situation;
  const denied = rules.find("deny", [kind], subject);
  if (denied) return [deny("rule", `${doing}, which the rule "${denied.source}" denies`)];
  const asked = rules.find("ask", [kind], subject);
  if (asked) return [ask("rule", `${doing}, which the rule "${asked.source}" asks about`)];
  if (rules.find("allow", [kind], subject)) return [];
  const isInProject = (kind === "use" || kind === "socket") && holds(places.project, subject);
  const spelled = isInProject ? `./${routeFrom(places.project, subject)}` : subject;
  return [ask("loan", doing, `${kind}:${escapeWildcards(spelled)}`)];
}

/** Whether commands may read a credential. That does not open it to the model. */
export function judgeUse(path: string, situation: Situation): Objection[] {
  const { places, rules, files } = situation;
  const reading = judgePath(path, "read", "sandbox", situation);
  const isRuled = rules.find("deny", ["path", "read"], path, files.real(path));
  if (reading.length === 0 || isRuled) return reading;
  const shown = holds(places.project, path) ? routeFrom(places.project, path) : path;
  const doing = `uses ${shown}. A yes lets this project's commands read it, but not the model`;
  return judgeLoan("use", path, doing, situation);
}

export function judgeVariable(name: string, situation: Situation): Objection[] {
  const doing = `needs ${name}. A yes gives it to this project's commands, but not to the model`;
  return judgeLoan("env", name, doing, situation);
}

export function judgeSocket(path: string, situation: Situation): Objection[] {
  const denied = situation.rules.find("deny", ["path", "read", "write"], path);
  if (denied) return [deny("rule", `connects to ${path}, which the rule "${denied.source}" denies`)];
  return judgeLoan("socket", path, `connects to ${path}, whose program acts outside the sandbox`, situation);
}
