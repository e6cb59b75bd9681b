import { basename, dirname, join, relative, resolve } from "node:path";
import picomatch from "picomatch";
import { isWithin } from "../../kit/paths.ts";
import { AGENT_CREDENTIALS, HOME_CREDENTIALS, isCredentialName } from "../../kit/secrets.ts";
import { escapePattern, type Rule } from "./rules.ts";
import { isProtectedRoute } from "./sensitive.ts";
import { ask, deny, type Objection, type Situation } from "./types.ts";

export type PathUse = "list" | "read" | "write";

/** Who touches the path: a file tool, or a command with or without the sandbox. */
export type Via = "tool" | "shell" | "sandbox";

export function rootOf({ caller, places, files }: Situation): string {
  return caller.child?.root ? files.real(caller.child.root) : places.project;
}

export function isCredential(path: string, { places, files }: Situation): boolean {
  const lowered = `${path}/`.toLowerCase();
  const under = (base: string, routes: readonly string[]): boolean =>
    lowered.startsWith(base.toLowerCase()) &&
    routes.some((route) => lowered.startsWith(`${base}/${route}/`.toLowerCase()));
  return (
    // A Python environment is often a folder named `.env`.
    (isCredentialName(basename(path)) && files.kind(path) !== "folder") ||
    under(places.home, HOME_CREDENTIALS) ||
    under(places.agentDir, AGENT_CREDENTIALS) ||
    /^\/proc\/.*\/environ$/.test(path)
  );
}

function isProtected(path: string, root: string, { places }: Situation): boolean {
  if (isWithin(places.agentDir, path) && !(isWithin(root, path) && isWithin(places.agentDir, root))) return true;
  return isProtectedRoute(isWithin(root, path) ? relative(root, path) : path);
}

function isTemp(path: string, { places }: Situation): boolean {
  const holds = (folder: string): boolean => isWithin(folder, path);
  // A home or project that lies in the temp folder is still not temp.
  const isOwned = (temp: string): boolean =>
    [places.home, places.project].some((folder) => holds(folder) && isWithin(temp, folder));
  return places.temp.some((temp) => holds(temp) && !isOwned(temp));
}

function inScope(path: string, scope: string[], { files }: Situation): boolean {
  return scope.some((entry) => {
    const { base, glob } = picomatch.scan(entry);
    if (isWithin(files.real(entry), path)) return true;
    return glob !== "" && picomatch.isMatch(relative(files.real(base), path), glob, { dot: true });
  });
}

/** `written` is absolute. A link is judged by where it leads, and by its own name where that is stricter. */
export function judgePath(written: string, use: PathUse, via: Via, situation: Situation): Objection[] {
  const { mode, rules, places, files, caller } = situation;
  const path = files.real(written);
  const names = [...new Set([path, resolve(written)])];
  const root = rootOf(situation);
  const isWrite = use === "write";
  const kind = isWrite ? "write" : "read";
  const shown = isWithin(root, path) ? relative(root, path) || "." : path;
  const doing = `${isWrite ? "writes" : "reads"} ${shown}`;
  const exactly = `${kind}:${escapePattern(isWithin(root, path) && root === places.project ? `./${shown}` : path)}`;

  const denied = rules.find("deny", ["path", kind], ...names);
  if (denied) return [deny(`${doing}, which the rule "${denied.source}" denies`)];
  const isSecret = use !== "list" && names.some((name) => isCredential(name, situation));
  if (isSecret && caller.child) return [deny(`${doing}: child agents are refused credentials`)];
  const isInside = [root, ...places.folders].some((folder) => isWithin(folder, path));
  const isScratch = via === "sandbox" && !isInside && isTemp(path, situation);
  const limit = isWrite && !isScratch ? writeLimit(path, via, situation) : undefined;
  if (limit) return [deny(`${doing}, but ${limit}`)];

  const objections: Objection[] = [];
  const asked = rules.find("ask", ["path", kind], ...names);
  if (asked) objections.push(ask(`${doing}, which the rule "${asked.source}" asks about`));
  const allowing = rules.of("allow", "path", kind).filter((rule) => rule.matches(path));

  const isGuarded = isWrite && !isScratch && names.some((name) => isProtected(name, root, situation));
  if ((isSecret || isGuarded) && mode.base !== "yolo") {
    const why = isSecret ? "which holds credentials" : "which can run code or change the policy";
    const opening = isWrite ? { leavesSandbox: true } : { reveals: path };
    const isNamed = allowing.some((rule) => namesSensitive(rule, situation));
    if (!isNamed) objections.push({ ...ask(`${doing}, ${why}`, exactly), ...opening });
    return objections;
  }
  if (allowing.length > 0) return objections;

  const isParents = root !== places.project && isWithin(places.project, path);
  const isFree = isWrite ? isScratch : via === "sandbox" || isParents || (!isInside && places.isReadable(path));
  if (!isInside && !isFree && !mode.outside) {
    const folder = files.kind(path) === "folder" ? path : dirname(path);
    const isWide = isWithin(folder, places.home) || isWithin(folder, root);
    const rule = isWide ? exactly : `${kind}:${join(escapePattern(folder), "*")}`;
    objections.push({ ...ask(`${doing}, outside the project`, rule), leavesSandbox: isWrite });
  } else if (via === "tool" && (isWrite ? mode.edit === "ask" : mode.base === "paranoid")) {
    objections.push(ask(`${doing}, and ${mode.name} mode asks first`, exactly));
  }
  return objections;
}

/** Why this write is out of the question. */
function writeLimit(path: string, via: Via, situation: Situation): string | undefined {
  const { mode, places, caller } = situation;
  const { child } = caller;
  const root = rootOf(situation);
  if (child?.readOnly) return "this agent's role is read-only";
  if (child?.writeScope && !inScope(path, child.writeScope, situation)) {
    return `this agent may write only ${child.writeScope.join(", ")}`;
  }
  if (!isWithin(root, path) && isWithin(places.project, path)) return `this agent works in ${root}`;
  const wayOut = "The user can switch with /perm";
  if (mode.edit === "deny") return `${mode.name} mode writes nothing. ${wayOut}`;
  if (mode.edit === "markdown" && !(via === "tool" && /\.(md|markdown)$/i.test(path))) {
    return `${mode.name} mode writes only Markdown, with the write and edit tools. ${wayOut}`;
  }
  return undefined;
}

/** `path:src/*` does not open `src/.env`; `read:.env*` does. */
function namesSensitive({ pattern }: Rule, situation: Situation): boolean {
  const bare = pattern.replace(/^~/, situation.places.home).replace(/[*?]/g, "");
  const path = resolve(situation.places.project, bare);
  return isCredential(path, situation) || isProtected(path, situation.places.project, situation);
}
