import type { BuildSystemPromptOptions, ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { KeyId } from "@earendil-works/pi-tui";
import type { TSchema } from "typebox";
import type { Ports } from "../ports/index.ts";
import type { Settings } from "../settings/settings.ts";
import type { EntryKind } from "../storage/entries.ts";
import { Approvals } from "./approvals.ts";
import { ArgumentError } from "./argument-error.ts";
import { type CallStep, Calls, type Phase, type ResultStep } from "./calls.ts";
import type { Check } from "./checks.ts";
import { type Command, Commands } from "./commands.ts";
import { Flags } from "./flags.ts";
import { Inbox } from "./inbox.ts";
import { Lifetime } from "./lifetime.ts";
import { Panels } from "./panels.ts";
import { type RigTool, Tools } from "./tools.ts";

/** A rebindable key. It runs a command, so that the action stays reachable where the key is not. */
export interface KeyBinding {
  /** Its name under `keys.bindings` in the settings, such as `guard.cycle`. */
  id: string;
  /** The default; replaced in place by the user's choice, which may be empty. */
  key: KeyId;
  /** Without the slash. */
  command: string;
  description: string;
}

export interface Section {
  feature: string;
  name: string;
  text(options: BuildSystemPromptOptions): string;
}

/** The single owners of what features share. One set per Pi session. */
export interface Owners {
  settings: Settings;
  lifetime: Lifetime;
  approvals: Approvals;
  tools: Tools;
  calls: Calls;
  commands: Commands;
  flags: Flags;
  inbox: Inbox;
  panels: Panels;
  ports: Ports;
  keys: KeyBinding[];
  checks: Check[];
  sections: Section[];
  /** Entries of which the latest holds a setting, which `/renew` takes along. */
  carried: EntryKind<object>[];
  /** The ids of the features that this session runs. The settings may have changed since. */
  loaded: Set<string>;
  /** Why a feature did not load, by its id. */
  failures: Map<string, string>;
}

/** What a feature is given: the owners, and ways to register things under its own id. */
export interface Kit extends Owners {
  addTool<Parameters extends TSchema, Details>(tool: RigTool<Parameters, Details>): void;
  addCommand(name: string, command: Command): void;
  /** Adds a step to the path that every call takes. Within a phase, steps run in the order of the features. */
  onCall(phase: Phase, step: CallStep): void;
  onResult(phase: Phase, step: ResultStep): void;
  /** Standing text for the system prompt; empty for none. Changing it loses the provider's cache. */
  addSection(name: string, text: Section["text"]): void;
}

export function createOwners(pi: ExtensionAPI, settings: Settings): Owners {
  const lifetime = new Lifetime(pi);
  const sections: Section[] = [];
  pi.on("before_agent_start", ({ systemPromptOptions }) => {
    for (const { name, text } of sections) systemPromptOptions.sections[name] = text(systemPromptOptions);
  });
  const tools = new Tools(pi);
  return {
    settings,
    lifetime,
    approvals: new Approvals(lifetime),
    tools,
    calls: new Calls(pi, tools, lifetime),
    commands: new Commands(pi),
    flags: new Flags(pi),
    inbox: new Inbox(pi, lifetime),
    panels: new Panels(lifetime),
    ports: {},
    keys: [],
    checks: [],
    sections,
    carried: [],
    loaded: new Set(),
    failures: new Map(),
  };
}

export function kitFor(feature: string, owners: Owners): Kit {
  return {
    ...owners,
    addTool: (tool) => owners.tools.add(feature, withChecks(tool as unknown as RigTool, owners.calls)),
    onCall: (phase, step) => owners.calls.onCall(phase, step),
    onResult: (phase, step) => owners.calls.onResult(feature, phase, step),
    addCommand: (name, command) => owners.commands.add({ ...command, feature, name }),
    addSection: (name, text) => owners.sections.push({ feature, name, text }),
  };
}

function withChecks(tool: RigTool, calls: Calls): RigTool {
  return {
    ...tool,
    async execute(callId, input, signal, onUpdate, ctx) {
      await calls.requireUnchanged(input as Record<string, unknown>);
      try {
        return await tool.execute(callId, input, signal, onUpdate, ctx);
      } catch (error) {
        if (!(error instanceof ArgumentError)) throw error;
        // Of a thrown error, Pi keeps only the text.
        return { content: [{ type: "text", text: error.message }], details: { code: error.code }, isError: true };
      }
    },
  };
}
