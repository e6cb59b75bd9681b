// Where a command line runs, and what stands against it there.
import { clip, oneLine } from "../../kit/output/text.ts";
import { parseCommand } from "../../kit/process/shell/analyse.ts";
import type { ParsedCommand, Step } from "../../kit/process/shell/types.ts";
import type { Work } from "../../kit/process/slices.ts";
import { usesSandbox } from "../modes.ts";
import { dropForeignMentions } from "./foreign-commands.ts";
import {
  confinedBy,
  hasUnreachableWrite,
  isLetOut,
  judgeLeaving,
  judgeLoginStep,
  needsLogin,
  onlyWritesNamedPaths,
  outsideRule,
} from "./leaving.ts";
import { Line } from "./line.ts";
import { outlineOf } from "./outline.ts";
import { judgeDestination } from "./paths.ts";
import { ask, deny, type Objection, type Outline, type Situation } from "./types.ts";

const MAX_REASON_LENGTH = 300;
/** A yes to running the whole line without the sandbox answers these too. */
const COVERED_BY_LEAVING: readonly Objection["code"][] = ["change", "unknown", "outside", "limit"];

export interface CommandJudgement {
  objections: Objection[];
  sandboxed: boolean;
  outline?: Outline;
}

interface Options {
  /** For what an unknown tool calls a command, which can be SQL. */
  mayBeOtherLanguage?: boolean;
  /** The caller's reason for running it without the sandbox. */
  outside?: string;
}

interface Subject {
  command: string;
  parsed: ParsedCommand;
  cwd: string;
  situation: Situation;
}

export function* judgeCommand(
  command: string,
  cwd: string,
  situation: Situation,
  { mayBeOtherLanguage, outside }: Options = {},
): Work<CommandJudgement> {
  const { mode, places, files, env, caller } = situation;
  const parsed = yield* parseCommand(command, { cwd, home: places.home, files, env });
  if (!parsed) {
    const reason =
      "the command is too long, has too many words or is too deeply nested to judge. Split it, or put it in a script file";
    return { objections: [deny("limit", reason)], sandboxed: false };
  }
  if (mayBeOtherLanguage) yield* dropForeignMentions(parsed, command, situation);
  const subject = { command, parsed, cwd, situation };
  if (!situation.sandbox || !usesSandbox(mode, caller)) {
    return { objections: yield* withoutSandbox(subject), sandboxed: false };
  }
  const isRemembered = isLetOut(command.trim(), situation) && !confinedBy(situation) && !caller.child?.root;
  if (outside?.trim() || isRemembered) return { objections: yield* letOutWhole(subject, outside), sandboxed: false };
  return yield* inSandboxIfPossible(subject);
}

function withoutSandbox({ command, parsed, cwd, situation }: Subject, spared?: Set<Step>): Work<Objection[]> {
  return new Line(command, false, situation, spared).judge(parsed, cwd);
}

function* letOutWhole(subject: Subject, reason = "no reason given"): Work<Objection[]> {
  const { command, situation } = subject;
  const confined = confinedBy(situation);
  if (confined) return [{ ...confined, reason: `it cannot leave the sandbox: ${confined.reason}` }];
  const doing = `asks for a way out: "${clip(oneLine(reason), MAX_REASON_LENGTH)}"`;
  const isOpen = ({ action, code }: Objection): boolean => action === "deny" || !COVERED_BY_LEAVING.includes(code);
  const others = (yield* withoutSandbox(subject)).filter(isOpen);
  return [...judgeLeaving(command.trim(), doing, outsideRule(command), situation), ...others];
}

function* inSandboxIfPossible(subject: Subject): Work<CommandJudgement> {
  const { command, parsed, cwd, situation } = subject;
  const outline = yield* outlineOf(parsed, situation);
  const inside = [
    ...outline.destinations.flatMap((folder) => judgeDestination(folder, situation)),
    ...(yield* new Line(command, true, situation).judge(parsed, cwd, outline.destinations)),
  ];
  const staying = { objections: inside, sandboxed: true, outline };
  if (inside.some(({ action }) => action === "deny")) return staying;

  const mayLeave = !confinedBy(situation);
  const logins = new Map<Step, Objection[]>();
  let mustWriteOutside = false;
  for (const step of parsed.steps) {
    yield;
    const objections = mayLeave && !needsCredentials(step) ? judgeLoginStep(step, situation) : undefined;
    if (objections) logins.set(step, objections);
    mustWriteOutside ||= yield* hasUnreachableWrite(step, outline.destinations, situation);
  }
  // Publishing needs credentials, so it leaves the sandbox even where a rule spares the question.
  const isForLogin = logins.size > 0 || parsed.steps.some(needsCredentials);
  if (!isForLogin && !mustWriteOutside) return staying;

  // Outside the sandbox, the rest of the line is judged as it would be without one.
  const spared = new Set(logins.keys());
  for (const step of parsed.steps) {
    if (yield* onlyWritesNamedPaths(step, situation)) spared.add(step);
  }
  const rest = yield* withoutSandbox(subject, spared);
  // A rule lets a command out, but does not make the rest of its line ask.
  const mustLeave =
    mustWriteOutside || parsed.steps.some((step) => needsCredentials(step) || needsLogin(step.text, situation));
  if (!mustLeave && rest.length > 0) return staying;
  // Only the first few reasons are shown, so those that make it leave come first.
  const causes = new Set(inside.map(({ code }) => code));
  const isCause = ({ code }: Objection): boolean => causes.has(code);
  const objections = [...[...logins.values()].flat(), ...rest.filter(isCause), ...rest.filter((one) => !isCause(one))];
  if (situation.caller.child && objections.length === 0 && logins.size === 0) {
    objections.push(ask("role", "this command needs to run without the sandbox"));
  }
  // A rule for `npm test *` would let it out of every later line too.
  const forThisLine = (one: Objection): Objection =>
    one.code === "change" ? { ...one, rule: outsideRule(command) } : one;
  return { objections: isForLogin ? objections : objections.map(forThisLine), sandboxed: false };
}

function needsCredentials({ risk }: Step): boolean {
  return risk === "publishes" || risk === "elevates";
}
