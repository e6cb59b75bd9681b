// Answers another extension's `hub:ask`. Asking the user about a `confirm` is left to that extension.
import type { Effect } from "../../kit/effects.ts";
import { isRecord } from "../../kit/output/text.ts";
import { effectsOf } from "../../kit/owners/tool-effects.ts";
import { atOnce } from "../../kit/process/slices.ts";
import type { Gate } from "../gate.ts";
import type { GuardSession } from "../proposal.ts";
import type { Ask, Capability, Replies, Result } from "./bus.ts";
import { decideWith } from "./opinions.ts";

/** A provider may be asking the user. */
const REPLY_MS = 30 * 60_000;
const ACTIONS = { allow: "allow", ask: "confirm", deny: "block" } as const;
const OWN = ["perm:shell", "perm:io", "perm:net", "perm:agent", "perm:tool"];

export async function answer(gate: Gate, event: unknown): Promise<void> {
  if (!isRecord(event) || typeof event.id !== "string" || !Array.isArray(event.cap)) return;
  const { pi, kit, providers } = gate.host;
  const ask: Ask = { ...event, id: event.id, cap: event.cap.filter(isRecord) as unknown as Capability[] };
  const replies = await providers.request(ask, REPLY_MS, kit.lifetime.signal);
  if (kit.lifetime.signal.aborted) return;
  pi.events.emit("hub:answer", { id: ask.id, results: ask.cap.map((one) => resultFor(gate, one, replies)) });
}

function resultFor(gate: Gate, { what, data }: Capability, replies: Replies): Result {
  const { kit, providers } = gate.host;
  const block = (reason: string): Result => ({ what, action: "block", reason });
  const results = replies.results.filter((result) => result.what === what);
  const silent = providers.of(what).find((id) => replies.silent.includes(id));
  if (silent) return block(`${silent} did not answer`);
  const isOwn = OWN.includes(what);
  if (!isOwn && results.length === 0) return block(`nothing decides on ${what}`);
  const fields = isRecord(data) ? data : {};
  const effects = isOwn ? effectsIn(what, fields, gate.host) : [];
  if (!effects) return block(`the data of ${what} is incomplete`);
  const request = { tool: String(fields.toolName ?? what), caller: { cwd: kit.settings.cwd } };
  // The asker runs the command itself, outside the sandbox.
  const situation = gate.situation(request, { sandbox: false });
  const { action, reason } = atOnce(decideWith({ results, silent: [] }, effects, situation));
  return { what, action: ACTIONS[action], reason, summary: results.find(({ summary }) => summary)?.summary };
}

function effectsIn(what: string, data: Record<string, unknown>, { kit, pi }: GuardSession): Effect[] | undefined {
  const { command, cwd, op, path, url, method = "GET", agents, toolName, input } = data;
  if (what === "perm:shell" && typeof command === "string") {
    return [{ kind: "run", command, cwd: typeof cwd === "string" ? cwd : undefined }];
  }
  if (what === "perm:io" && typeof path === "string") {
    return [{ kind: op === "read" || op === "list" ? "read" : "write", path }];
  }
  if (what === "perm:net" && typeof url === "string") return [{ kind: "network", url, method: String(method) }];
  if (what === "perm:net" && data.operation === "search") {
    return [{ kind: "unknown", what: "a search", readOnly: true, openWorld: true }];
  }
  if (what === "perm:agent" && Array.isArray(agents)) return agents.map((role) => ({ kind: "agent", role: `${role}` }));
  if (what !== "perm:tool" || typeof toolName !== "string" || !isRecord(input)) return undefined;
  try {
    return effectsOf(toolName, input, kit.settings.cwd, kit.tools, pi);
  } catch {
    // Nothing has checked this input against the tool's schema.
    return undefined;
  }
}
