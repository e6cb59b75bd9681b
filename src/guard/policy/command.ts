import { basename } from "node:path";
import { isWithin } from "../../kit/paths.ts";
import { clip, oneLine } from "../../kit/text.ts";
import { usesSandbox } from "../modes.ts";
import { analyse, TooComplex } from "../shell/analyse.ts";
import { behaviourOf, NETWORK_PROGRAMS } from "../shell/programs.ts";
import { type Access, type Analysis, literal, type Risk, type Step } from "../shell/types.ts";
import { byPolicy } from "./network.ts";
import { isCredential, judgePath, rootOf } from "./paths.ts";
import { escapePattern } from "./rules.ts";
import { exactCommandRule, suggestCommandRule } from "./suggest.ts";
import { ask, deny, type Objection, type Situation } from "./types.ts";

const MAX_LENGTH = 1_000_000;

const RISKS: Record<Risk, string> = {
  destroys: "can destroy uncommitted work",
  publishes: "publishes",
  elevates: "runs as another user",
};

export interface CommandJudgement {
  objections: Objection[];
  sandboxed: boolean;
}

export function judgeCommand(command: string, cwd: string, situation: Situation): CommandJudgement {
  const { mode, places, files, env, caller } = situation;
  let analysis: Analysis;
  try {
    if (command.length > MAX_LENGTH) throw new TooComplex();
    analysis = analyse(command, { cwd, home: places.home, files, env });
  } catch (error) {
    if (!(error instanceof TooComplex || error instanceof RangeError)) throw error;
    const reason = "the command is too long or too deeply nested to judge. Split it, or put it in a script file";
    return { objections: [deny(reason)], sandboxed: false };
  }
  const judge = (sandboxed: boolean): Objection[] => [
    ...judgePath(cwd, "list", sandboxed ? "sandbox" : "shell", situation),
    ...new Line(command.trim(), sandboxed, situation).judge(analysis),
  ];
  if (!situation.sandbox || !usesSandbox(mode)) return { objections: judge(false), sandboxed: false };

  const inside = judge(true);
  // Publishing needs credentials, so it leaves the sandbox even where a rule spares the question.
  const leaves = inside.some(({ leavesSandbox }) => leavesSandbox) || analysis.steps.some(needsCredentials);
  if (!leaves || inside.some(({ action }) => action === "deny")) return { objections: inside, sandboxed: true };
  // Outside the sandbox, the rest of the line is judged as it would be without one.
  const isCause = ({ reason }: Objection): number => Number(inside.some((cause) => cause.reason === reason));
  // Only the first few reasons are shown.
  const objections = judge(false).toSorted((one, other) => isCause(other) - isCause(one));
  if (caller.child && objections.length === 0) objections.push(ask("this command needs to run without the sandbox"));
  return { objections, sandboxed: false };
}

function needsCredentials({ risk }: Step): boolean {
  return risk === "publishes" || risk === "elevates";
}

function quote(text: string): string {
  return `\`${clip(oneLine(text), 80)}\``;
}

class Line {
  readonly #text: string;
  readonly #sandboxed: boolean;
  readonly #situation: Situation;

  constructor(text: string, sandboxed: boolean, situation: Situation) {
    this.#text = text;
    this.#sandboxed = sandboxed;
    this.#situation = situation;
  }

  judge({ steps, unclear }: Analysis): Objection[] {
    const { mode } = this.#situation;
    const objections = [
      ...this.#byRules(this.#text, [this.#text]),
      ...steps.flatMap((step) => this.#step(step)),
      ...unclear.flatMap((what) => this.#mayChange(`cannot tell ${quote(what)}`)),
    ];
    const isCovered = steps.length > 0 && steps.every((step) => this.#isAllowed(step));
    if (mode.shell === "ask" && objections.length === 0 && !isCovered && !this.#isAllowed()) {
      objections.push(ask(`${mode.name} mode asks before every command`, exactCommandRule(this.#text)));
    }
    return objections;
  }

  #step(step: Step): Objection[] {
    const { mode, network } = this.#situation;
    const objections = this.#byRules(step.text, step.spellings);
    const isNetwork = NETWORK_PROGRAMS.has(basename(step.words[0]?.text ?? "")) || step.risk === "publishes";
    if (isNetwork && !this.#sandboxed && network === "deny-all") {
      objections.push(...byPolicy(false, `${quote(step.text)} uses the network`, "", this.#situation));
    }
    if (step.risk && mode.shell !== "allow") {
      const reason = `${quote(step.text)} ${RISKS[step.risk]}`;
      // `git reset *` was not meant to cover `--hard`.
      const isNamed = this.#isAllowed(step, (pattern) => namesRisk(pattern, step));
      objections.push(...(this.#refusal(reason) ?? (isNamed ? [] : [ask(reason, suggestCommandRule(step))])));
    } else if (step.changes) {
      objections.push(...this.#mayChange(`${quote(step.text)} ${step.changes}`, step));
    }
    return [...objections, ...step.accesses.flatMap((access) => this.#access(access))];
  }

  #access({ path, text, use }: Access): Objection[] {
    const { files, mode, caller } = this.#situation;
    const isWrite = use === "write" || use === "remove" || use === "redirect";
    if (path === undefined) {
      if (use === "mention") return [];
      const reason = `cannot tell which path ${quote(text)} is`;
      if (isWrite) return this.#mayChange(reason);
      const isFree = this.#sandboxed || mode.shell === "allow" || this.#isAllowed();
      return isFree ? [] : [ask(reason, exactCommandRule(this.#text))];
    }
    const isMissing = use === "mention" && !files.kind(path);
    if (isMissing && !(caller.child && text.startsWith("/") && isCredential(path, this.#situation))) return [];
    const via = this.#sandboxed ? "sandbox" : "shell";
    const objections = judgePath(path, isWrite ? "write" : use === "list" ? "list" : "read", via, this.#situation);
    if (use === "remove" && mode.shell !== "allow" && isWithin(files.real(path), rootOf(this.#situation))) {
      objections.push(ask("removes the whole project"));
    }
    if (use === "redirect" && !this.#situation.rules.find("allow", ["path", "write"], files.real(path))) {
      objections.push(...this.#mayChange(`writes ${quote(text)}`));
    }
    return objections;
  }

  /** Something that is not known to be read-only. */
  #mayChange(reason: string, step?: Step): Objection[] {
    const { mode, caller, rules, tool } = this.#situation;
    if (caller.child?.readOnly) return [deny(`${reason}, but this agent's role is read-only`)];
    if (this.#sandboxed || mode.shell === "allow") return [];
    const isAllowed = this.#isAllowed(step) || rules.find("allow", ["tool"], tool);
    const rule = step ? suggestCommandRule(step) : exactCommandRule(this.#text);
    return this.#refusal(reason) ?? (isAllowed ? [] : [ask(reason, rule)]);
  }

  #refusal(reason: string): Objection[] | undefined {
    const { mode, caller } = this.#situation;
    if (caller.child?.readOnly) return [deny(`${reason}, but this agent's role is read-only`)];
    if (mode.shell !== "read-only-sandbox") return undefined;
    return [deny(`${reason}, and ${mode.name} mode changes nothing. The user can switch with /perm`)];
  }

  /** A wildcard covers one command of a line; only an exact rule, or `*`, covers the whole line. */
  #isAllowed(step?: Step, accepts: (pattern: string) => boolean = () => true): boolean {
    return this.#situation.rules.of("allow", "command").some((rule) => {
      if (rule.isExact && rule.matches(this.#text)) return true;
      return (step ? rule.matches(step.text) : rule.pattern === "*") && accepts(rule.pattern);
    });
  }

  #byRules(text: string, spellings: string[]): Objection[] {
    const { rules } = this.#situation;
    const denied = rules.find("deny", ["command"], ...spellings);
    if (denied) return [deny(`the rule "${denied.source}" denies ${quote(text)}`)];
    const asked = rules.find("ask", ["command"], ...spellings);
    return asked ? [ask(`the rule "${asked.source}" asks about ${quote(text)}`)] : [];
  }
}

/** Whether the words that a pattern spells out are risky by themselves. */
function namesRisk(pattern: string, step: Step): boolean {
  const [name = "", ...args] = pattern
    .replace(/[*?].*/s, "")
    .trim()
    .split(/\s+/);
  return pattern === escapePattern(step.text) || behaviourOf(name, args.map(literal)).risk === step.risk;
}
