import type { Caller } from "../kit/caller.ts";

export const NETWORK_POLICIES = ["deny-all", "ask-all", "allow-trusted", "ask-untrusted", "allow-all"] as const;
export const NETWORK_SETTINGS = ["auto", ...NETWORK_POLICIES] as const;
export const BUILT_IN_MODES = ["paranoid", "reader", "plan", "smart", "build", "yolo"] as const;
export const EDIT_LEVELS = ["deny", "markdown", "ask", "allow"] as const;
export const SHELL_LEVELS = ["ask", "read-only", "read-only-sandbox", "sandbox", "allow"] as const;

export type NetworkPolicy = (typeof NETWORK_POLICIES)[number];
export type NetworkSetting = (typeof NETWORK_SETTINGS)[number];
type BuiltInMode = (typeof BUILT_IN_MODES)[number];

interface Levels {
  edit: (typeof EDIT_LEVELS)[number];
  shell: (typeof SHELL_LEVELS)[number];
  /** What the network setting `auto` means. */
  network: NetworkPolicy;
  summary: string;
}

/** `none` asks even about reading. `full` asks about neither credentials, protected files nor unknown tools. */
type Trust = "none" | "usual" | "full";

export interface Rules {
  allow: string[];
  ask: string[];
  deny: string[];
}

export type CustomModes = Record<string, { extends: BuiltInMode } & Partial<Levels & Rules>>;

export interface Mode extends Levels, Partial<Rules> {
  /** As `/perm` takes it, with its `+`. */
  name: string;
  base: BuiltInMode;
  trust: Trust;
  /** Paths outside the project count as inside. */
  outside: boolean;
}

const LEVELS: Record<BuiltInMode, Levels & { trust: Trust }> = {
  paranoid: { trust: "none", edit: "ask", shell: "ask", network: "ask-all", summary: "everything asks" },
  reader: {
    trust: "usual",
    edit: "ask",
    shell: "read-only",
    network: "ask-all",
    summary: "reading is free; changes ask",
  },
  plan: {
    trust: "usual",
    edit: "markdown",
    shell: "read-only-sandbox",
    network: "allow-trusted",
    summary: "only Markdown files can be written",
  },
  smart: {
    trust: "usual",
    edit: "allow",
    shell: "read-only",
    network: "ask-untrusted",
    summary: "edits are free; commands that may change something ask",
  },
  build: {
    trust: "usual",
    edit: "allow",
    shell: "sandbox",
    network: "ask-untrusted",
    summary: "edits are free, and so are commands where a sandbox works",
  },
  yolo: {
    trust: "full",
    edit: "allow",
    shell: "allow",
    network: "allow-trusted",
    summary: "nothing in the project asks; no sandbox",
  },
};

export function modeNames(custom: CustomModes): string[] {
  return [...new Set([...BUILT_IN_MODES, ...Object.keys(custom).map((name) => name.toLowerCase())])];
}

export function findMode(typed: string, custom: CustomModes = {}): Mode | undefined {
  const [, word = "", plus = ""] = /^(.*?)\s*(\+?)$/s.exec(typed.trim().toLowerCase()) ?? [];
  const name = word === "default" ? "reader" : word;
  const builtIn = BUILT_IN_MODES.find((candidate) => candidate === name);
  const own = builtIn ? undefined : Object.entries(custom).find(([key]) => key.toLowerCase() === name)?.[1];
  const base = builtIn ?? own?.extends;
  if (!base) return undefined;
  const summary = own ? `your variant of ${base}` : LEVELS[base].summary;
  return { ...LEVELS[base], summary, ...own, name: name + plus, base, outside: plus === "+" };
}

export function requireMode(typed: string, custom: CustomModes = {}): Mode {
  const mode = findMode(typed, custom);
  if (mode) return mode;
  throw new Error(`"${typed}" is not a mode. Use one of ${modeNames(custom).join(", ")}; add + for outside paths.`);
}

export function requireNetwork(typed: string): NetworkSetting {
  const setting = NETWORK_SETTINGS.find((name) => name === typed.trim().toLowerCase());
  if (setting) return setting;
  throw new Error(`"${typed}" is not a network policy. Use one of ${NETWORK_SETTINGS.join(", ")}.`);
}

export function effectiveNetwork(mode: Mode, setting: NetworkSetting): NetworkPolicy {
  if (mode.trust === "none") return "ask-all";
  return setting === "auto" ? mode.network : setting;
}

/** A read-only role gets the read-only sandbox in every mode. */
export function usesSandbox(mode: Mode, caller?: Caller): boolean {
  return caller?.child?.readOnly || mode.shell === "sandbox" || mode.shell === "read-only-sandbox";
}
