import { clip, oneLine } from "../kit/output/text.ts";
import type { Proposal } from "./proposal.ts";

const KEPT = 30;

/** The latest decisions of a Pi session, for `/perm log`. */
export class DecisionLog {
  readonly #rows: string[] = [];

  add({ request, shown }: Proposal, outcome: string, reason: string): void {
    if (!shown.body && outcome === "allowed") return;
    const subject = shown.bodyKind === "diff" ? shown.body?.split("\n", 1)[0] : shown.body?.slice(0, 200);
    const what = clip(oneLine(`${request.caller.child?.name ?? ""} ${request.tool} ${subject}`), 100);
    const why = outcome === "allowed" ? "" : `\n${" ".repeat(24)}${oneLine(reason)}`;
    this.#rows.push(`${new Date().toTimeString().slice(0, 8)} ${outcome.padEnd(14)} ${what}${why}`);
    if (this.#rows.length > KEPT) this.#rows.shift();
  }

  describe(): string {
    return this.#rows.join("\n") || "Nothing has been decided in this session.";
  }
}
