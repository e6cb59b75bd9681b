// The questions and notes of one sandboxed command.
import { randomUUID } from "node:crypto";
import type { CallRequest, Verdict } from "../../kit/caller.ts";
import { conclude } from "../policy/decide.ts";
import type { Objection, Situation } from "../policy/types.ts";
import type { Judge, Proposal } from "../proposal.ts";
import { session } from "../session.ts";
import type { Cause } from "./review/cause.ts";

/** A program that tries host after host must not bury the output, or the user. */
const MAX_NOTES = 20;
const MAX_QUESTIONS = 20;

/** Something that a command lacks, and what stands against lending it. */
export interface Want {
  /** Such as `it hides .env`. */
  what: string;
  judge(situation: Situation): Objection[];
}

/** What the user said no to in each Pi session, by the reason. A secret is asked about once. */
const declinedIn = new WeakMap<Judge, Set<string>>();

export function declinedBy(gate: Judge): Set<string> {
  const declined = declinedIn.get(gate) ?? new Set();
  declinedIn.set(gate, declined);
  return declined;
}

export class Asking {
  readonly command: string;
  readonly request: CallRequest;
  /** Rules that hold for this command alone. */
  readonly once: string[];
  /** Wants that are put to the user when the command has ended. */
  readonly unmet: Cause[] = [];
  hasRefused = false;
  readonly #answers = new Map<string, Promise<Verdict>>();
  readonly #said = new Set<string>();
  #notes: string[] = [];
  #listener: ((note: string) => void) | undefined;
  #running = new AbortController();

  constructor(command: string, request: CallRequest, once: string[]) {
    this.command = command;
    this.request = request;
    this.once = once;
  }

  get isFollowed(): boolean {
    return this.#listener !== undefined;
  }

  /** A process can outlive the session that started it. */
  async situation(): Promise<Situation> {
    return (await session.gate()).situation(this.request, { once: this.once });
  }

  note(text: string): void {
    if (this.#said.has(text) || this.#said.size > MAX_NOTES) return;
    const note = this.#said.add(text).size > MAX_NOTES ? "More was stopped; /perm log lists the latest." : text;
    if (this.#listener) this.#listener(note);
    else this.#notes.push(note);
  }

  follow(listener: (note: string) => void): void {
    this.#listener = listener;
    for (const note of this.takeNotes()) listener(note);
  }

  takeNotes(): string[] {
    const notes = this.#notes;
    this.#notes = [];
    return notes;
  }

  /** Whether a note has told of this already. */
  hasRaised(word: string): boolean {
    return [...this.#said].some((note) => note.includes(word));
  }

  /** Closes the open questions. */
  withdraw(): void {
    this.#running.abort();
    this.#running = new AbortController();
  }

  /** Asks before the command starts, or while it goes on without. A no stands for the session. */
  async offer(want: Want, signal?: AbortSignal): Promise<boolean> {
    const declined = declinedBy(await session.gate());
    const reasons = want.judge(await this.situation()).map(({ reason }) => reason);
    if (reasons.length > 0 && reasons.every((reason) => declined.has(reason))) {
      this.note(`The sandbox may change this result: ${want.what}. The user did not lift that limit.`);
      return false;
    }
    const verdict = await this.#settle(want, signal);
    if (verdict.allowed) return true;
    if (verdict.code === "declined") for (const reason of reasons) declined.add(reason);
    this.note(`The sandbox may change this result: ${want.what}. ${verdict.reason}`);
    return false;
  }

  /** Asks while a program waits. `gone` aborts if it stops waiting. */
  async hold(want: Want, gone?: AbortSignal): Promise<Verdict> {
    const running = this.#running.signal;
    const verdict = await this.#settle(want);
    if (verdict.allowed && gone?.aborted) {
      this.note(`A connection gave up while the user was asked: ${want.what}. They allowed it; run the command again.`);
    }
    if (verdict.allowed) return verdict;
    if (running.aborted) {
      if (!this.unmet.some(({ what }) => what === want.what)) this.unmet.push(want);
      return verdict;
    }
    this.hasRefused = true;
    this.note(verdict.reason);
    return verdict;
  }

  async #settle(want: Want, signal?: AbortSignal): Promise<Verdict> {
    const running = this.#running.signal;
    const gate = await session.gate();
    const { action, reason, objections } = conclude(want.judge(await this.situation()));
    if (action === "allow") return { allowed: true };
    // A package manager opens many connections at once, and they share one question.
    const known = this.#answers.get(reason);
    if (known) return known;
    if (action === "ask" && this.#answers.size >= MAX_QUESTIONS) {
      return { allowed: false, code: "limit", reason: `Refused: this command has raised ${MAX_QUESTIONS} questions.` };
    }
    const proposal: Proposal = {
      request: { ...this.request, callId: randomUUID(), signal: AbortSignal.any([running, signal ?? running]) },
      once: this.once,
      *judge(situation) {
        yield;
        return conclude(want.judge(situation), true);
      },
      shown: { body: this.command, bodyKind: "command" },
    };
    const answer = gate.settle(proposal).then(({ verdict, choice }) => {
      if (choice === "once") this.once.push(...objections.flatMap(({ rule }) => rule ?? []));
      if (running.aborted) this.#answers.delete(reason);
      return verdict;
    });
    this.#answers.set(reason, answer);
    return answer;
  }
}
