import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { CallRequest, Verdict } from "../kit/caller.ts";
import type { Question } from "../kit/owners/approvals.ts";
import type { Kit } from "../kit/owners/kit.ts";
import type { Work } from "../kit/process/slices.ts";
import type { Providers } from "./hub/bus.ts";
import type { Decision, Situation } from "./policy/types.ts";
import type { GuardSettings } from "./settings.ts";
import type { Inputs } from "./situation.ts";
import type { GuardState } from "./state.ts";

/** The guard's part of one Pi session. */
export interface GuardSession {
  pi: ExtensionAPI;
  kit: Kit;
  settings: GuardSettings;
  state: GuardState;
  providers: Providers;
}

/** Something to decide on: a tool call, an effect that turned up in one, or a command's connection. */
export interface Proposal {
  request: CallRequest;
  judge(situation: Situation): Work<Decision>;
  shown: Pick<Question, "body" | "bodyKind">;
  /** Rules that hold for it alone. */
  once?: string[];
  /** The command that an answer is tied to. */
  command?: string;
  /** Answers in the user's place, where it can. */
  deputy?(open: Decision): Promise<Verdict | undefined>;
}

export interface Settlement {
  verdict: Verdict;
  decision: Decision;
  /** What the user chose, if they were asked. */
  choice?: string;
}

/** What the parts of the guard need of its gate. */
export interface Judge {
  readonly host: GuardSession;
  grant(scope: string, rules: string[]): Promise<void>;
  situation(request: CallRequest, changes?: Partial<Inputs>): Situation;
  settle(proposal: Proposal): Promise<Settlement>;
}
