// Whether a command line has to leave the sandbox, and what lets it.
import { basename, join } from "node:path/posix";
import type { Access, Step } from "../../kit/process/shell/types.ts";
import { someOf, type Work } from "../../kit/process/slices.ts";
import { escapeWildcards } from "../../kit/storage/glob.ts";
import { departuresOf, isIdleMkdir } from "./destinations.ts";
import { holds } from "./machine.ts";
import { isClosedToCommands, isOutsideForCommands, judgePath } from "./paths.ts";
import { quote } from "./quote.ts";
import type { Rule } from "./rules.ts";
import { ask, deny, type Objection, type Situation } from "./types.ts";

const FILE_PROGRAMS = /^(mkdir|touch|rm|rmdir|tee|cp|mv) /;
const REMOTE_SHELL = /^(ssh|scp|sftp) (?!-V$)/;
const GH = /^gh (?!--version|--help|help|version|completion)/;
/** These only ask GitHub something, whatever their arguments. */
const GH_QUERY = /^gh ((?!auth )\w+ (view|list|status|checks|diff|watch)|search \w+)(?= |$)/;

export function outsideRule(text: string): string {
  return `outside:${escapeWildcards(text.trim())}`;
}

/** Why this caller's commands never leave. */
export function confinedBy({ mode, caller }: Situation): Objection | undefined {
  if (caller.child?.readOnly) return deny("role", "this agent's role is read-only");
  if (caller.child?.writeScope) {
    const limit =
      "commands write only in the existing folders of your write scope. Use write and edit for the rest of it";
    return deny("role", limit);
  }
  if (mode.shell === "sandbox") return undefined;
  return deny("mode", `${mode.name} mode changes nothing; the user can switch with /perm`);
}

/** What stands against running `text` without the sandbox. Of a whole line, only an exact rule approves. */
export function judgeLeaving(text: string, doing: string, rule: string, situation: Situation): Objection[] {
  const { rules, caller } = situation;
  const denied = rules.find("deny", ["outside"], text);
  if (denied) return [deny("rule", `${doing}, which the rule "${denied.source}" denies`)];
  // Outside, an isolated child reaches the user's own files, so no rule speaks for it.
  if (caller.child?.root || rules.find("ask", ["outside"], text)) return [ask("leave", doing)];
  return isLetOut(text, situation) ? [] : [ask("leave", doing, rule)];
}

export function isLetOut(text: string, { rules }: Situation): boolean {
  return rules.of("allow", "outside").some((rule) => rule.isExact && rule.matches(text));
}

/** Undefined for a step that can stay in the sandbox. */
export function judgeLoginStep(step: Step, situation: Situation): Objection[] | undefined {
  const { text } = step;
  const { rules, caller } = situation;
  const isNeeded = needsLogin(text, situation);
  // Whoever allows `gh pr view *` means it to work. A rule for every command does not say that much.
  const namesIt = (rule: Rule): boolean => isNeeded && !rule.pattern.startsWith("*") && rule.matches(text);
  const isNamed = rules.find("allow", ["outside"], text) || rules.of("allow", "command").some(namesIt);
  const isCovered = isNamed && !caller.child?.root;
  if (!isCovered && !isNeeded) return undefined;
  const query = GH_QUERY.exec(text)?.[0];
  const rule = query ? `outside:${query} *` : outsideRule(text);
  const objections = judgeLeaving(text, `${quote(text)} needs your login`, rule, situation);
  return isCovered ? objections.filter((objection) => objection.rule === undefined) : objections;
}

export function needsLogin(text: string, situation: Situation): boolean {
  if (!GH.test(text)) return REMOTE_SHELL.test(text);
  const { rules, env, places } = situation;
  const hasToken = ["GH_TOKEN", "GITHUB_TOKEN"].some((name) => env[name] && rules.find("allow", ["env"], name));
  const login = join(places.home, ".config/gh");
  return !hasToken && !rules.find("allow", ["use", "read", "path"], login);
}

/** The step's writes that the sandbox cannot make room for. `made` are folders that it creates beforehand. */
export function* hasUnreachableWrite(step: Step, made: readonly string[], situation: Situation): Work<boolean> {
  const { accesses, text } = step;
  if (text.startsWith("git worktree ") && departuresOf(step).some((folder) => isOutsideForCommands(folder, situation)))
    return true;
  const { files, rules } = situation;
  return yield* someOf(accesses.filter(isWrite), ({ path: written, use }) => {
    if (written === undefined || !isClosedToCommands(written, situation)) return false;
    const path = files.real(written);
    if (isIdleMkdir(step, path, situation)) return false;
    // The sandbox may show a copy of it, with the hidden files added.
    if (path.endsWith("/.git/info/exclude")) return true;
    if (made.some((folder) => holds(folder, path))) return false;
    const granted = rules.of("allow", "path", "write").flatMap(({ targets }) => targets);
    const offered = judgePath(written, "write", "sandbox", situation).flatMap(({ opens }) => opens ?? []);
    const makesRoom = (target: string): boolean => {
      // A mount point can be written, but not removed or replaced.
      if (target === path && files.kind(path) === "file") return use === "redirect";
      if (target === path && (use === "remove" || text.startsWith("rmdir "))) return false;
      return holds(target, path) && files.kind(target) === "folder";
    };
    return ![...granted.map((target) => files.real(target)), ...offered].some(makesRoom);
  });
}

/** Such a step does nothing but what the rules about paths have judged. */
export function* onlyWritesNamedPaths(step: Step, situation: Situation): Work<boolean> {
  const isPlain = step.words.length === 0 || (FILE_PROGRAMS.test(step.text) && isSystemProgram(step));
  const isUnjudged = ({ path }: Access): boolean => path === undefined || !isClosedToCommands(path, situation);
  return isPlain && !(yield* someOf(step.accesses.filter(isWrite), isUnjudged));
}

function isSystemProgram({ words: [program] }: Step): boolean {
  return program !== undefined && basename(program.text) === program.text;
}

export function isWrite({ use }: Access): boolean {
  return use === "write" || use === "remove" || use === "redirect";
}
