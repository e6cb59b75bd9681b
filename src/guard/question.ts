// What the user is shown, and what the model is told.

import type { CallRequest } from "../kit/caller.ts";
import type { Effect } from "../kit/effects.ts";
import type { Choice, Question } from "../kit/owners/approvals.ts";

export function choicesFor(rules: string[], once = "Yes, once"): Choice[] {
  const shown = rules.join(", ");
  const remembering = [
    { id: "session", label: `Yes, for this session: ${shown}` },
    { id: "project", label: `Yes, always for this project: ${shown}` },
  ];
  return [
    { id: "once", label: once },
    ...(rules.length > 0 ? remembering : []),
    { id: "no", label: "No" },
    { id: "message", label: "No, with a message to the model", textPrompt: "What should the model do instead?" },
  ];
}

export function askerOf({ caller }: CallRequest): string {
  return caller.child?.name ?? "Pi";
}

export function bodyOf(effects: readonly Effect[], input?: object): Pick<Question, "body" | "bodyKind"> {
  const has = (kind: Effect["kind"]): boolean => effects.some((effect) => effect.kind === kind);
  return {
    body: effects.map((effect) => describe(effect, effects.length === 1 ? input : undefined)).join("\n"),
    bodyKind: has("run") ? "command" : has("write") ? "diff" : "text",
  };
}

export function describe(effect: Effect, input?: object): string {
  switch (effect.kind) {
    case "run":
      return effect.cwd ? `# in ${effect.cwd}\n${effect.command}` : effect.command;
    case "read":
      return effect.path;
    case "write":
      return effect.diff ? `${effect.path}\n${effect.diff}` : effect.path;
    case "network":
      return `${effect.method} ${effect.url.replace(/\/\/[^/]*@/, "//")}`;
    case "agent":
      return effect.role;
    case "unknown":
      return input ? JSON.stringify(input, null, 2) : effect.what;
  }
}
