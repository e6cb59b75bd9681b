// What providers say about a tool call, and how it joins the guard's own decision.
import { randomUUID } from "node:crypto";
import type { CallRequest } from "../../kit/caller.ts";
import type { Effect } from "../../kit/effects.ts";
import type { Work } from "../../kit/process/slices.ts";
import { conclude, deliberate } from "../policy/decide.ts";
import { ask, type Decision, deny, type Situation } from "../policy/types.ts";
import type { GuardSession } from "../proposal.ts";
import type { Capability, Replies } from "./bus.ts";

const REPLY_MS = 2000;

export const NO_REPLIES: Replies = { results: [], silent: [] };

export function consult(host: GuardSession, effects: Effect[], request: CallRequest, input?: object): Promise<Replies> {
  const { mode } = host.state;
  const data = {
    toolCallId: request.callId,
    toolName: request.tool,
    input,
    mode: mode.base,
    projectRoot: host.kit.settings.cwd,
    outerAccess: mode.outside,
  };
  const all = [
    ...(input ? [{ what: "perm:tool", data }] : []),
    ...effects.flatMap((one) => capabilities(one, request)),
  ];
  const question = {
    id: randomUUID(),
    from: "pi-rig",
    cap: all.filter(({ what }) => host.providers.of(what).length > 0),
  };
  return host.providers.request(question, REPLY_MS, host.kit.lifetime.signal);
}

function capabilities(effect: Effect, { tool, caller }: CallRequest): Capability[] {
  switch (effect.kind) {
    case "run":
      return [{ what: "perm:shell", data: { command: effect.command, cwd: effect.cwd ?? caller.cwd } }];
    case "read":
    case "write":
      return [{ what: "perm:io", data: { op: effect.kind, path: effect.path } }];
    case "network":
      return [
        { what: "perm:net", data: { toolName: tool, operation: "request", url: effect.url, method: effect.method } },
      ];
    case "agent":
      return [{ what: "perm:agent", data: { agents: [effect.role], source: "pi-rig", cwd: caller.cwd } }];
    case "unknown":
      return [];
  }
}

/** A provider can tighten anything. Its `allow` only vouches that a tool which the guard does not know is harmless. */
export function* decideWith({ results, silent }: Replies, effects: Effect[], situation: Situation): Work<Decision> {
  const isVouched = results.some(({ what, action }) => what === "perm:tool" && action === "allow");
  const harmless = (effect: Effect): Effect =>
    isVouched && effect.kind === "unknown" ? { ...effect, readOnly: true, openWorld: false } : effect;
  const own = yield* deliberate(effects.map(harmless), situation);
  const theirs = [
    ...silent.map((id) => ask("extension", `the extension ${id} decides on this too, and did not answer`)),
    ...results.flatMap(({ from, action, reason = "no reason given" }) => {
      if (action === "allow") return [];
      if (action === "confirm") return ask("extension", `${from} asks first: ${reason}`);
      return deny("extension", `${from} blocks it: ${reason}`);
    }),
  ];
  return { ...own, ...conclude([...own.objections, ...theirs], own.sandboxed) };
}
