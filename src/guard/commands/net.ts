import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { splitWord } from "../../kit/owners/commands.ts";
import { say } from "../../kit/ui/say.ts";
import type { Gate } from "../gate.ts";
import { NETWORK_SETTINGS, type NetworkSetting, requireNetwork } from "../modes.ts";
import type { GuardSession } from "../proposal.ts";

const SUMMARIES: Record<NetworkSetting, string> = {
  auto: "follows the mode",
  "deny-all": "no requests",
  "ask-all": "every request asks",
  "allow-trusted": "reading and searching are free; sending is blocked",
  "ask-untrusted": "reading and searching are free; sending asks",
  "allow-all": "no request asks",
};

export async function net(gate: Gate, args: string, ctx: ExtensionCommandContext): Promise<void> {
  const { host } = gate;
  const [word, rest] = splitWord(args);
  if (word === "allow") {
    if (!rest) throw new Error("Name a host, as in /net allow example.com or /net allow localhost:5432.");
    await gate.grant(
      "session",
      rest.split(/[\s,]+/).map((name) => `host:${name}`),
    );
    return say(ctx, `Allowed for this session: ${rest}.`);
  }
  if (word === "status" || (word === "" && !ctx.hasUI)) return say(ctx, status(host));
  const rows = NETWORK_SETTINGS.map((name) => `${name.padEnd(14)} ${SUMMARIES[name]}`);
  const typed = args || (await ctx.ui.select(status(host), rows))?.split(" ")[0];
  if (!typed) return;
  host.state.update({ network: requireNetwork(typed) });
  say(ctx, status(host));
}

function status({ state: { mode, network, networkSetting } }: GuardSession): string {
  const source = networkSetting === "auto" ? ` (auto, from ${mode.name} mode)` : "";
  const isOverridden = networkSetting !== "auto" && networkSetting !== network;
  const later = isOverridden ? ` ${networkSetting} applies once you leave ${mode.name} mode.` : "";
  return `Network ${network}${source}: ${SUMMARIES[network]}.${later}`;
}
