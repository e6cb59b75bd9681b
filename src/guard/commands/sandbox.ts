import type { Gate } from "../gate.ts";
import { usesSandbox } from "../modes.ts";
import { hiddenIn } from "../sandbox/plan/access-plan.ts";
import { planAccess } from "../sandbox/plan/plan-access.ts";
import { checkSandbox } from "./checks.ts";

export async function describeSandbox(gate: Gate): Promise<string> {
  const { kit, state } = gate.host;
  const finding = await checkSandbox(gate);
  if (finding.status !== "PASS") return `No sandbox: ${finding.evidence}. ${finding.remedy}`;
  if (!usesSandbox(state.mode))
    return `The sandbox works, but ${state.mode.name} mode does not use it; build and plan do.`;
  const situation = gate.situation({ tool: "bash", caller: { cwd: kit.settings.cwd } });
  const plan = await planAccess(situation);
  const lent = situation.rules.of("allow", "use", "env", "registry", "socket", "git", "outside");
  const hosts = situation.rules.of("allow", "host").map(({ pattern }) => pattern);
  const usual = state.network === "ask-all" ? [] : ["package registries", "GitHub"];
  const reach = new Map([
    ["deny-all", "none"],
    ["allow-all", "any public host"],
  ]).get(state.network);
  const served = [...((await gate.prepareSandbox())?.backend.served?.() ?? [])];
  const ports = served.map(([port, isReached]) => (isReached ? `${port}` : `${port} (taken outside)`));
  return [
    `Commands run sandboxed in ${state.mode.name} mode.`,
    `Writable: ${[...plan.writable, "temp", "package caches"].join(", ")}`,
    `Hidden:   ${[...hiddenIn(plan), "secret variables"].join(", ")}`,
    `Network:  ${reach ?? [...usual, ...hosts, "other hosts ask"].join(", ")}`,
    `Lent:     ${lent.map(({ source }) => source).join(", ") || "nothing"}`,
    `Serving:  ${ports.join(", ") || "no port"}`,
  ].join("\n");
}
