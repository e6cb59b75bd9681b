import { createBashToolDefinition, type ExtensionContext } from "@earendil-works/pi-coding-agent";
import { callerOf } from "../kit/caller.ts";
import { type AnyFeature, defineFeature } from "../kit/feature.ts";
import type { GuardPort } from "../kit/ports/guard.ts";
import { say } from "../kit/say.ts";
import { textOf } from "../kit/text.ts";
import { bashOwner } from "./bash-owner.ts";
import type { Gate, Host } from "./gate.ts";
import { Providers } from "./hub/bus.ts";
import { trackWaits } from "./hub/waits.ts";
import { modeNames, NETWORK_SETTINGS } from "./modes.ts";
import { PlanWatch } from "./plan.ts";
import { session } from "./session.ts";
import { GUARD_DEFAULTS, guardSchema, mergeProject, tightens } from "./settings.ts";
import { GuardState } from "./state.ts";

const guard = defineFeature({
  id: "guard",
  summary: "One policy for files, commands and the network, with a sandbox",
  failsClosed: true,
  defaults: GUARD_DEFAULTS,
  schema: guardSchema,
  safeInProject: tightens,
  mergeProject,
  setup(pi, kit, settings) {
    const state = new GuardState(pi, kit, settings);
    const host: Host = { pi, kit, settings, state, providers: new Providers(pi.events) };
    let loading: Promise<Gate> | undefined;
    const gate = (): Promise<Gate> => {
      loading ??= import("./gate.ts").then(({ Gate }) => new Gate(host));
      return loading;
    };
    const port: GuardPort = {
      authorize: async (effects, request) => (await gate()).authorize(effects, request),
      authorizeCall: async (input, request) => (await gate()).authorizeCall(input, request),
      shell: async (command, request) => (await import("./launch.ts")).launch(await gate(), command, request),
      mode: () => state.mode.name,
      setMode: (mode) => state.setMode(mode),
    };

    // Pi blocks a call whose handler throws.
    pi.on("tool_call", async ({ toolName, toolCallId, input }, ctx) => {
      const request = { tool: toolName, callId: toolCallId, caller: callerOf(ctx), signal: ctx.signal };
      const verdict = await port.authorizeCall(input as Record<string, unknown>, request);
      return verdict.allowed ? undefined : { block: true, reason: verdict.reason };
    });
    pi.on("tool_result", async ({ toolName, input, content }, ctx) => {
      if (toolName !== "grep") return undefined;
      const { withoutGuardedLines } = await import("./grep-results.ts");
      const situation = (await gate()).situation({ tool: toolName, caller: callerOf(ctx) });
      const text = withoutGuardedLines(textOf(content), String(input.path || "."), situation);
      // The details can hold the lines too.
      return text === undefined ? undefined : { content: [{ type: "text", text }], details: {} };
    });
    pi.events.on("hub:ask", (event) =>
      kit.lifetime.background(async () => (await import("./hub/answer.ts")).answer(await gate(), event)),
    );
    trackWaits(pi.events);
    addBash(host, gate);
    addControls(host, gate);
    session.gate = gate;
    kit.ports.guard = port;
  },
});

function addBash({ pi, kit }: Host, gate: () => Promise<Gate>): void {
  kit.addTool({
    ...createBashToolDefinition(kit.settings.cwd),
    // It replaces Pi's bash where that is active, and does not bring it back where the user left it out.
    defaultActive: false,
    effects: ({ command }) => [{ kind: "run", command }],
    execute: async (...call) => (await import("./bash.ts")).runBash(await gate(), ...call),
  });
  let announced: string | undefined;
  const announce = (_event: unknown, ctx: ExtensionContext): void => {
    const owner = bashOwner(pi);
    if (!owner || owner === announced) return;
    announced = owner;
    const remedy = "Commands that may change something ask instead. Remove that package to get the sandbox back.";
    say(ctx, `NO SANDBOX for bash: ${owner} provides that tool. ${remedy}`, "warning");
  };
  pi.on("session_start", announce);
  pi.on("agent_start", announce);
}

function addControls({ pi, kit, settings, state }: Host, gate: () => Promise<Gate>): void {
  const plans = new PlanWatch(pi, state);
  kit.flags.add({ name: "perm", description: "The guard's mode: paranoid, reader, plan, smart, build or yolo" });
  kit.flags.add({ name: "net", description: `The network policy: ${NETWORK_SETTINGS.join(", ")}` });
  kit.flags.add({ name: "safe-mode", description: "The same as --perm", hidden: true });
  kit.flags.add({ name: "network-policy", description: "The same as --net", hidden: true });
  kit.keys.push({ id: "guard.cycle", key: "alt+m", command: "perm cycle", description: "Switch to the next mode" });
  kit.addCommand("perm", {
    description: "Choose what the model may do unasked; list rules and decisions",
    subcommands: [...modeNames(settings.modes), "cycle", "rules", "log"],
    aliases: { "px:safe": "", "px:safe-mode": "", "px:yolo": "yolo+", "px:safe-mode-list": "rules" },
    state: () => state.mode.name,
    run: async (args, ctx) => (await import("./commands/perm.ts")).perm(await gate(), plans, args, ctx),
  });
  kit.addCommand("sandbox", {
    description: "Show the state of the sandbox",
    run: async (_args, ctx) => say(ctx, await (await import("./commands/sandbox.ts")).describeSandbox(await gate())),
  });
  kit.checks.push(
    { id: "guard", run: async () => (await import("./commands/checks.ts")).checkPolicy(await gate()) },
    { id: "sandbox", run: async () => (await import("./commands/checks.ts")).checkSandbox(await gate()) },
  );
  kit.addCommand("net", {
    description: "Choose the network policy, or allow a host",
    subcommands: [...NETWORK_SETTINGS, "allow", "status"],
    aliases: { "px:net": "" },
    state: () => state.network,
    run: async (args, ctx) => (await import("./commands/net.ts")).net(await gate(), args, ctx),
  });
}

export const guardFeatures: AnyFeature[] = [guard];
