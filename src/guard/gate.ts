// Ties the policy to one Pi session: decides, asks, and remembers the answers.
import { randomUUID } from "node:crypto";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Answer, Question } from "../kit/approvals.ts";
import type { Effect } from "../kit/effects.ts";
import type { Kit } from "../kit/kit.ts";
import type { GuardRequest, Verdict } from "../kit/ports/guard.ts";
import { say } from "../kit/say.ts";
import { bashOwner } from "./bash-owner.ts";
import { effectsOf, watchInput } from "./calls.ts";
import { DecisionLog } from "./decision-log.ts";
import { changeProjectGrants } from "./grants.ts";
import type { Providers, Replies } from "./hub/bus.ts";
import { consult, decideWith, NO_REPLIES } from "./hub/opinions.ts";
import { requireMode, usesSandbox } from "./modes.ts";
import { conclude } from "./policy/decide.ts";
import type { Decision, Objection, Situation } from "./policy/types.ts";
import { askerOf, bodyOf, choicesFor, describe } from "./question.ts";
import type { Sandbox } from "./sandbox/sandbox.ts";
import type { GuardSettings } from "./settings.ts";
import { type Inputs, situationOf } from "./situation.ts";
import type { GuardState } from "./state.ts";

const MAX_CALLS = 1000;
const ALLOWED: Verdict = { allowed: true };

export interface Host {
  pi: ExtensionAPI;
  kit: Kit;
  settings: GuardSettings;
  state: GuardState;
  providers: Providers;
}

/** Something to decide on: a tool call, an effect that turned up in one, or a command's connection. */
export interface Matter {
  request: GuardRequest;
  judge(situation: Situation): Decision;
  shown: Pick<Question, "body" | "bodyKind">;
  /** The command that an answer is tied to. */
  command?: string;
}

interface CallRecord {
  /** The objections that the user has overruled. */
  approved: Set<string>;
  /** How each allowed command was judged, and in which mode. */
  commands: Map<string, { decision: Decision; mode: string }>;
}

let hasWarned = false;

export class Gate {
  readonly host: Host;
  readonly log = new DecisionLog();
  readonly #calls = new Map<string, CallRecord>();
  #hasSandbox = false;

  constructor(host: Host) {
    this.host = host;
  }

  situation({ tool, caller }: GuardRequest, changes: Partial<Inputs> = {}): Situation {
    const { pi, kit, settings, state } = this.host;
    return situationOf({
      project: kit.settings.cwd,
      settings,
      problems: kit.settings.problemsOf("guard"),
      mode: state.mode,
      network: state.networkSetting,
      grants: state.chosen.grants,
      skills: () => pi.getCommands().flatMap(({ source, sourceInfo }) => (source === "skill" ? [sourceInfo.path] : [])),
      tool,
      caller,
      sandbox: this.#hasSandbox && settings.sandbox && !(tool === "bash" ? bashOwner(pi) : kit.tools.yielded.has(tool)),
      ...changes,
    });
  }

  /** Starts the sandbox on first use, and says once if there is none. */
  async prepareSandbox(): Promise<Sandbox | undefined> {
    const { kit, settings } = this.host;
    if (!settings.sandbox) return undefined;
    const sandbox = await (await import("./sandbox/sandbox.ts")).openSandbox(kit.settings.cwd);
    this.#hasSandbox = !("why" in sandbox);
    if (!("why" in sandbox)) return sandbox;
    const notice = `No sandbox (${sandbox.why}), so commands that may change something ask. ${sandbox.remedy}`;
    if (!hasWarned && kit.lifetime.ctx) say(kit.lifetime.ctx, notice, "warning");
    hasWarned = true;
    return undefined;
  }

  async authorizeCall(input: Record<string, unknown>, request: GuardRequest): Promise<Verdict> {
    const { kit, pi } = this.host;
    // Some providers number their calls afresh in each reply.
    this.#calls.delete(callKey(request));
    const verdict = await this.authorize(effectsOf(request.tool, input, kit.tools, pi), request, input);
    // Our bash judges its final command again, and can ask.
    if (!verdict.allowed || (request.tool === "bash" && !bashOwner(pi))) return verdict;
    watchInput(input, (changed) => {
      const effects = effectsOf(request.tool, changed, kit.tools, pi);
      const { action, reason } = this.#open(matterOf(effects, request), this.#record(request));
      if (action !== "allow")
        throw new Error(`Refused: an extension changed this call after it was judged: ${reason}.`);
    });
    return verdict;
  }

  async authorize(effects: Effect[], request: GuardRequest, input?: object): Promise<Verdict> {
    const commands = effects.flatMap((effect) => (effect.kind === "run" ? [effect.command] : []));
    const replies = this.host.providers.isEmpty ? NO_REPLIES : await consult(this.host, effects, request, input);
    const { verdict, decision } = await this.settle(matterOf(effects, request, input, replies));
    const judged = { decision, mode: this.host.state.mode.name };
    if (verdict.allowed) for (const command of commands) this.#record(request).commands.set(command, judged);
    return verdict;
  }

  /** How a command was allowed in this call, unless the mode has changed since. */
  decisionOn(command: string, request: GuardRequest): Decision | undefined {
    const judged = this.#record(request).commands.get(command);
    return judged?.mode === this.host.state.mode.name ? judged.decision : undefined;
  }

  async settle(matter: Matter): Promise<{ verdict: Verdict; decision: Decision }> {
    const record = this.#record(matter.request);
    for (;;) {
      if (matter.command !== undefined && usesSandbox(this.host.state.mode)) await this.prepareSandbox();
      const decision = matter.judge(this.situation(matter.request));
      const open = unanswered(decision, matter, record);
      if (open.action === "allow") {
        if (record.commands.size === 0 && record.approved.size === 0) this.log.add(matter, "allowed", open.reason);
        return { verdict: ALLOWED, decision };
      }
      if (open.action === "deny") {
        this.log.add(matter, "refused", open.reason);
        return { verdict: { allowed: false, reason: `Refused: ${open.reason}.` }, decision };
      }
      const rules = this.#rulesFor(decision, matter);
      const answer = await this.#ask(matter, open, rules, record);
      if (!answer) continue;
      const verdict = await this.#follow(answer, rules, open, matter);
      this.log.add(matter, answer.status === "answered" ? `asked: ${answer.choice}` : answer.status, open.reason);
      if (verdict.allowed) for (const objection of open.objections) record.approved.add(keyOf(objection, matter));
      return { verdict, decision };
    }
  }

  async grant(scope: string, rules: string[]): Promise<void> {
    const { kit, state } = this.host;
    if (scope === "session") state.update({ grants: [...new Set([...state.chosen.grants, ...rules])] });
    if (scope !== "project") return;
    await changeProjectGrants(kit.settings.cwd, (saved) => [...saved, ...rules]);
    state.changed();
  }

  /** Undefined when a grant or a new mode settled the matter while it waited. */
  async #ask(matter: Matter, open: Decision, rules: string[], record: CallRecord): Promise<Answer | undefined> {
    const { pi, kit, state } = this.host;
    const { request } = matter;
    const settled = new AbortController();
    const recheck = (): void => {
      if (this.#open(matter, record).action !== "ask") settled.abort();
    };
    const isBare = matter.command !== undefined && usesSandbox(state.mode) && !open.sandboxed;
    const title = `${request.tool}: ${open.reason}.${isBare ? " It would run without the sandbox." : ""}`;
    const question = { asker: askerOf(request), title, ...matter.shown, choices: choicesFor(rules) };
    const wait = { id: randomUUID(), owner: "pi-rig", label: request.tool, kind: "approval" };
    state.listeners.add(recheck);
    if (kit.lifetime.ctx?.hasUI) pi.events.emit("hub:user-wait:set", wait);
    try {
      const signal = AbortSignal.any([settled.signal, ...(request.signal ? [request.signal] : [])]);
      const answer = await kit.approvals.ask(question, signal);
      return settled.signal.aborted ? undefined : answer;
    } finally {
      state.listeners.delete(recheck);
      if (kit.lifetime.ctx?.hasUI) pi.events.emit("hub:user-wait:clear", wait);
    }
  }

  async #follow(answer: Answer, rules: string[], { reason }: Decision, matter: Matter): Promise<Verdict> {
    const refusal = (text: string): Verdict => ({ allowed: false, reason: text });
    if (answer.status === "no-ui") {
      // Whether build would allow a command depends on the sandbox.
      if (matter.command !== undefined) await this.prepareSandbox();
      return refusal(`Needs approval, and there is no UI to ask in: ${reason}. ${this.#waysOut(rules, matter)}`);
    }
    if (answer.status === "dismissed") return refusal(`Not approved: the question was closed unanswered (${reason}).`);
    if (!["once", "session", "project"].includes(answer.choice)) {
      const advice = answer.text ? `They say: ${answer.text}` : "Do not try it by another route.";
      return refusal(`The user declined this call (${reason}). ${advice}`);
    }
    await this.grant(answer.choice, rules);
    return ALLOWED;
  }

  /** The rules to offer, if a trial shows that they would spare the question. */
  #rulesFor({ objections }: Decision, matter: Matter): string[] {
    const rules = [...new Set(objections.flatMap(({ rule }) => rule ?? []))];
    return this.#wouldAllow(matter, { grants: [...this.host.state.chosen.grants, ...rules] }) ? rules : [];
  }

  #waysOut(rules: string[], matter: Matter): string {
    const mode = ["smart", "build", "build+", "yolo", "yolo+"].find((name) =>
      this.#wouldAllow(matter, { mode: requireMode(name) }),
    );
    const ways = [
      mode && `start Pi with --perm ${mode}`,
      this.#wouldAllow(matter, { network: "allow-all" }) && "start Pi with --net allow-all",
      rules.length > 0 &&
        `add ${rules.map((rule) => JSON.stringify(rule)).join(", ")} to guard.allow in ${this.host.kit.settings.path("user")}`,
    ].filter(Boolean);
    return `To allow it, the user can ${ways.join(", or ") || "run Pi interactively"}.`;
  }

  #wouldAllow(matter: Matter, changes: Partial<Inputs>): boolean {
    return matter.judge(this.situation(matter.request, changes)).action === "allow";
  }

  #open(matter: Matter, record: CallRecord): Decision {
    return unanswered(matter.judge(this.situation(matter.request)), matter, record);
  }

  #record(request: GuardRequest): CallRecord {
    const key = callKey(request);
    const record = this.#calls.get(key) ?? { approved: new Set(), commands: new Map() };
    if (request.callId !== undefined) this.#calls.set(key, record);
    if (this.#calls.size > MAX_CALLS) this.#calls.delete(this.#calls.keys().next().value as string);
    return record;
  }
}

function matterOf(effects: Effect[], request: GuardRequest, input?: object, replies: Replies = NO_REPLIES): Matter {
  const commands = effects.filter(({ kind }) => kind === "run").map((effect) => describe(effect));
  return {
    request,
    judge: (situation) => decideWith(replies, effects, situation),
    shown: bodyOf(effects, input),
    command: commands.length > 0 ? commands.join("\n") : undefined,
  };
}

function unanswered(decision: Decision, matter: Matter, { approved }: CallRecord): Decision {
  if (decision.action !== "ask") return decision;
  const open = decision.objections.filter((objection) => !approved.has(keyOf(objection, matter)));
  return conclude(open, decision.sandboxed);
}

/** A yes to a host covers the call's further requests to it. */
function keyOf({ rule, reason }: Objection, { command = "" }: Matter): string {
  return rule && /^[\w-]*host[\w-]*:/.test(rule) ? rule : `${reason}\0${command}`;
}

function callKey({ caller, callId }: GuardRequest): string {
  return `${caller.child?.name ?? ""}\0${callId}`;
}
