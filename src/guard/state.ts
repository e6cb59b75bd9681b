import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { errorMessage } from "../kit/output/text.ts";
import { isTyped } from "../kit/owners/flags.ts";
import type { Kit } from "../kit/owners/kit.ts";
import { EntryKind } from "../kit/storage/entries.ts";
import { say } from "../kit/ui/say.ts";
import {
  effectiveNetwork,
  findMode,
  type Mode,
  type NetworkPolicy,
  type NetworkSetting,
  requireMode,
  requireNetwork,
} from "./modes.ts";
import type { GuardSettings } from "./settings.ts";

/** Not by the branch: going back in the tree must not bring back a looser mode. */
export const STATE_ENTRY = new EntryKind<Chosen>({ type: "rig:guard", isWhole: ({ grants }) => Array.isArray(grants) });
const UNREADABLE: Chosen = { version: 1, mode: "paranoid", grants: [] };

/** The session entry; the latest one wins. What is absent follows the settings. */
export interface Chosen {
  version: 1;
  mode?: string;
  network?: NetworkSetting;
  /** Allow rules that last as long as the Pi session. */
  grants: string[];
}

/** The mode, network policy and grants of one Pi session. */
export class GuardState {
  readonly listeners = new Set<() => void>();
  chosen: Chosen = { version: 1, grants: [] };
  readonly #pi: ExtensionAPI;
  readonly #kit: Kit;
  readonly #settings: GuardSettings;

  constructor(pi: ExtensionAPI, kit: Kit, settings: GuardSettings) {
    this.#pi = pi;
    this.#kit = kit;
    this.#settings = settings;
    kit.carried.push(STATE_ENTRY);
    pi.on("session_start", ({ reason }, ctx) => this.#restore(ctx, reason === "startup"));
  }

  /** A mode that does not exist, such as a custom one that was removed, gives the strictest. */
  get mode(): Mode {
    return findMode(this.chosen.mode ?? this.#settings.mode, this.#settings.modes) ?? requireMode("paranoid");
  }

  get networkSetting(): NetworkSetting {
    return this.chosen.network ?? this.#settings.network;
  }

  get network(): NetworkPolicy {
    return effectiveNetwork(this.mode, this.networkSetting);
  }

  setMode(typed: string): void {
    this.update({ mode: requireMode(typed, this.#settings.modes).name });
  }

  update(change: Partial<Chosen>): void {
    this.chosen = { ...this.chosen, ...change };
    STATE_ENTRY.append(this.#pi, this.chosen);
    this.changed();
  }

  changed(): void {
    const ui = this.#kit.lifetime.ctx?.ui;
    ui?.setStatus("rig:mode", this.mode.name);
    ui?.setStatus("rig:net", `net ${this.network}`);
    for (const listener of this.listeners) listener();
  }

  #restore(ctx: ExtensionContext, isStartup: boolean): void {
    const saved = STATE_ENTRY.latest(ctx.sessionManager);
    if (saved) this.chosen = saved.data ?? UNREADABLE;
    const flags = !saved || isStartup ? this.#fromFlags(ctx) : {};
    if (Object.keys(flags).length > 0) this.update(flags);
    else this.changed();
    const wanted = this.chosen.mode ?? this.#settings.mode;
    if (!findMode(wanted, this.#settings.modes)) {
      say(ctx, `"${wanted}" is not a mode, so paranoid applies. Choose one with /perm.`, "warning");
    }
  }

  #fromFlags(ctx: ExtensionContext): Partial<Chosen> {
    const read = <Value>(names: string[], parse: (typed: string) => Value, strictest: Value): Value | undefined => {
      const typed = names.map((name) => this.#kit.flags.get(name)).find((value) => value !== undefined);
      try {
        return typed === undefined ? undefined : parse(String(typed));
      } catch (error) {
        say(ctx, `--${names[0]}: ${errorMessage(error)} Until then, ${strictest} applies.`, "error");
        return strictest;
      }
    };
    for (const name of ["perm", "safe-mode", "net", "network-policy"]) {
      const owner = this.#kit.flags.yielded.get(name);
      if (owner && isTyped(name))
        say(ctx, `--${name} went to ${owner}, and pi-rig's guard ignores it. Use /perm or /net.`, "warning");
    }
    const mode = read(["perm", "safe-mode"], (typed) => requireMode(typed, this.#settings.modes).name, "paranoid");
    const network = read(["net", "network-policy"], requireNetwork, "ask-all");
    return { ...(mode && { mode }), ...(network && { network }) };
  }
}
