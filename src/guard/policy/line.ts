import { basename } from "node:path/posix";
import { behaviourOf, NETWORK_PROGRAMS } from "../../kit/process/shell/programs.ts";
import { type Access, literal, type ParsedCommand, type Risk, type Step } from "../../kit/process/shell/types.ts";
import type { Work } from "../../kit/process/slices.ts";
import { escapeWildcards } from "../../kit/storage/glob.ts";
import { isIdleMkdir } from "./destinations.ts";
import { isWrite } from "./leaving.ts";
import { judgeUse } from "./lending.ts";
import { holds } from "./machine.ts";
import { isNearMiss } from "./near-miss.ts";
import { byPolicy } from "./network.ts";
import { isCredential, judgePath, type PathUse, rootOf } from "./paths.ts";
import { quote } from "./quote.ts";
import { exactCommandRule, suggestCommandRule } from "./suggest.ts";
import type { Start } from "./sweep/filter.ts";
import { judgeSweep } from "./sweep.ts";
import { ask, deny, type Objection, type Situation } from "./types.ts";

/** These hand a file of variables to a program, and print nothing of it. */
const LOADS_VARIABLES = /^(source|\.|(npx )?(dotenvx?|env-cmd)) | --env-file/;

/** The copy is closed to the model too. */
const COPIES_TO_ENV_FILE = /^cp .*[ /]\.env(\.(bak|backup|local|old|test))?$/;

const RISKS: Record<Risk, string> = {
  destroys: "can destroy uncommitted work",
  publishes: "publishes",
  elevates: "runs as another user",
};

const PATH_USES: Record<Access["use"], PathUse> = {
  list: "list",
  read: "read",
  mention: "read",
  write: "write",
  remove: "write",
  redirect: "write",
};

/** One command line, judged for a run with or without the sandbox. */
export class Line {
  readonly #text: string;
  readonly #sandboxed: boolean;
  readonly #situation: Situation;
  readonly #exactRule: string;
  /** An allow rule spells out the whole line. */
  readonly #isNamed: boolean;
  /** Steps that need no leave to change things. */
  readonly #spared: ReadonlySet<Step>;

  constructor(command: string, sandboxed: boolean, situation: Situation, spared = new Set<Step>()) {
    this.#spared = spared;
    this.#text = command.trim();
    this.#sandboxed = sandboxed;
    this.#situation = situation;
    this.#exactRule = exactCommandRule(this.#text);
    this.#isNamed = this.#hasExactRule(this.#text);
  }

  /** Writes in `destinations` are judged with those folders. */
  *judge({ steps, unclear }: ParsedCommand, cwd: string, destinations: string[] = []): Work<Objection[]> {
    const { mode, files } = this.#situation;
    const isForeseen = ({ path }: Access): boolean =>
      path !== undefined && destinations.some((folder) => holds(folder, files.real(path)));
    const objections = this.#byRules(this.#text, [this.#text]);
    for (const step of steps) {
      yield;
      objections.push(...this.#step(step));
      for (const access of step.accesses) {
        yield;
        const found = this.#access(access, step);
        objections.push(...(isForeseen(access) ? found.filter(({ code }) => code !== "outside") : found));
        const { path, sweep } = access;
        if (path && sweep && !this.#sandboxed) objections.push(...(yield* this.#sweep({ ...access, path }, sweep)));
      }
    }
    for (const what of unclear) objections.push(...this.#mayChange(`cannot tell ${quote(what)}`));
    if (mode.shell === "ask" && objections.length === 0 && !this.#isCovered(steps)) {
      objections.push(ask("mode", `${mode.name} mode asks before every command`, this.#exactRule));
    }
    return [...judgePath(cwd, "list", this.#via, this.#situation), ...objections];
  }

  get #via(): "sandbox" | "shell" {
    return this.#sandboxed ? "sandbox" : "shell";
  }

  #step(step: Step): Objection[] {
    const { mode, network } = this.#situation;
    const byRules = this.#byRules(step.text, step.spellings);
    const objections = byRules.length > 0 ? byRules : this.#nearMiss(step);
    const isNetwork = NETWORK_PROGRAMS.has(basename(step.words[0]?.text ?? "")) || step.risk === "publishes";
    if (isNetwork && !this.#sandboxed && network === "deny-all") {
      objections.push(...byPolicy(false, `${quote(step.text)} uses the network`, "", this.#situation));
    }
    if (step.risk && (mode.shell !== "allow" || this.#sandboxed))
      return [...objections, ...this.#risk(step, step.risk)];
    if (step.changes && !this.#spared.has(step))
      return [...objections, ...this.#mayChange(`${quote(step.text)} ${step.changes}`, step)];
    return objections;
  }

  #risk(step: Step, risk: Risk): Objection[] {
    const reason = `${quote(step.text)} ${RISKS[risk]}`;
    const refusal = this.#refusal(reason);
    if (refusal) return [refusal];
    // `git reset *` was not meant to cover `--hard`.
    const isNamed = this.#isAllowed(step, (pattern) => namesRisk(pattern, step));
    return isNamed ? [] : [ask("risk", reason, suggestCommandRule(step))];
  }

  #access(access: Access, step: Step): Objection[] {
    const { path, text, use } = access;
    const { files, mode, caller, rules } = this.#situation;
    if (path === undefined) return use === "mention" ? [] : this.#computedPath(text, PATH_USES[use]);
    if (use === "mention" && !files.kind(path)) {
      const namesCredential = caller.child && text.startsWith("/") && isCredential(path, this.#situation);
      if (!namesCredential) return [];
    }
    if (this.#sandboxed && isIdleMkdir(step, path, this.#situation)) return [];
    const isUsed = !isWrite(access) && basename(path).startsWith(".env") && this.#onlyUsesVariables(step);
    if (isUsed) return judgeUse(files.real(path), this.#situation);
    const objections = judgePath(path, PATH_USES[use], this.#via, this.#situation);
    if (use === "remove" && mode.shell !== "allow" && holds(files.real(path), rootOf(this.#situation))) {
      objections.push(ask("risk", "removes the whole project"));
    }
    if (use === "redirect" && !this.#spared.has(step) && !rules.find("allow", ["path", "write"], files.real(path))) {
      objections.push(...this.#mayChange(`writes ${quote(text)}`));
    }
    return objections;
  }

  #onlyUsesVariables({ changes, text }: Step): boolean {
    const { sandbox, caller } = this.#situation;
    const loads = this.#sandboxed && changes !== undefined && LOADS_VARIABLES.test(text);
    return loads || (sandbox && !caller.child && COPIES_TO_ENV_FILE.test(text));
  }

  #computedPath(text: string, use: PathUse): Objection[] {
    const reason = `cannot tell which path ${quote(text)} is`;
    if (use === "write") return this.#mayChange(reason);
    const isFree = this.#sandboxed || this.#situation.mode.shell === "allow" || this.#isAllowed();
    return isFree ? [] : [ask("unknown", reason, this.#exactRule)];
  }

  *#sweep(start: Start, sweep: NonNullable<Access["sweep"]>): Work<Objection[]> {
    const objections = yield* judgeSweep(start, sweep, this.#situation);
    // A rule for the line accepts a folder that is too large to check, but opens no credential.
    return objections.flatMap((objection) => {
      if (objection.code !== "limit") return [objection];
      return this.#isAllowed() ? [] : [{ ...objection, rule: this.#exactRule }];
    });
  }

  /** Something that is not known to be read-only. */
  #mayChange(reason: string, step?: Step): Objection[] {
    const { mode, caller, rules, tool } = this.#situation;
    if (this.#sandboxed || (mode.shell === "allow" && !caller.child?.readOnly)) return [];
    const refusal = this.#refusal(reason);
    if (refusal) return [refusal];
    if (this.#isAllowed(step) || rules.find("allow", ["tool"], tool)) return [];
    return [ask("change", reason, step ? suggestCommandRule(step) : this.#exactRule)];
  }

  #refusal(reason: string): Objection | undefined {
    const { mode, caller } = this.#situation;
    if (caller.child?.readOnly) return deny("role", `${reason}, but this agent's role is read-only`);
    if (mode.shell !== "read-only-sandbox") return undefined;
    return deny("mode", `${reason}, and ${mode.name} mode changes nothing. The user can switch with /perm`);
  }

  #isCovered(steps: Step[]): boolean {
    return this.#isAllowed() || (steps.length > 0 && steps.every((step) => this.#isAllowed(step)));
  }

  /** A wildcard covers one command of a line; only an exact rule, or `*`, covers the whole line. */
  #isAllowed(step?: Step, accepts: (pattern: string) => boolean = () => true): boolean {
    if (this.#isNamed) return true;
    return this.#situation.rules.of("allow", "command").some((rule) => {
      const covers = step ? rule.matches(step.text) : rule.pattern === "*";
      return covers && accepts(rule.pattern);
    });
  }

  #hasExactRule(text: string): boolean {
    return this.#situation.rules.of("allow", "command").some((rule) => rule.isExact && rule.matches(text));
  }

  #byRules(text: string, spellings: string[]): Objection[] {
    const { rules } = this.#situation;
    const denied = rules.find("deny", ["command"], ...spellings);
    if (denied) return [deny("rule", `the rule "${denied.source}" denies ${quote(text)}`)];
    const asked = rules.find("ask", ["command"], ...spellings);
    return asked ? [ask("rule", `the rule "${asked.source}" asks about ${quote(text)}`)] : [];
  }

  /** Only an allow rule that spells the command out says that the likeness was seen and accepted. */
  #nearMiss(step: Step): Objection[] {
    const near = this.#situation.rules.restricting("command").find((rule) => isNearMiss(rule, step));
    if (!near || this.#isNamed || this.#hasExactRule(step.text)) return [];
    const reason = `${quote(step.text)} is close to the rule "${near.source}"`;
    return [ask("near-miss", reason, exactCommandRule(step.text))];
  }
}

/** Whether the words that a pattern spells out are risky by themselves. */
function namesRisk(pattern: string, step: Step): boolean {
  const spelledOut = pattern.replace(/[*?].*/s, "").trim();
  const [name = "", ...args] = spelledOut.split(/\s+/);
  return pattern === escapeWildcards(step.text) || behaviourOf(name, args.map(literal)).risk === step.risk;
}
