import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { fuzzyFilter } from "@earendil-works/pi-tui";
import { oneLine } from "../../kit/output/text.ts";
import type { Kit } from "../../kit/owners/kit.ts";
import { alignColumns } from "../../kit/ui/columns.ts";
import { CONFIRM } from "../../kit/ui/keys.ts";
import { showMenu } from "../../kit/ui/menu.ts";
import { say } from "../../kit/ui/say.ts";
import { type Preset, presetName } from "../presets/preset.ts";

/** What a day's work needs most, in that order. */
const MOST_USED = ["perm", "rewind", "context", "effort", "local-review", "agents", "proc", "renew", "btw", "rig"];

interface Action {
  /** The command line, without its slash. */
  line: string;
  description: string;
  state: string;
  key: string;
  /** Listed only in a search. */
  isMinor?: boolean;
}

export async function showPalette(kit: Kit, words: string, ctx: ExtensionContext): Promise<void> {
  const actions = listActions(kit, ctx);
  if (ctx.mode !== "tui" || words) {
    const rows = search(actions, words).map(({ line, state, key, description }) => [
      `/${line}`,
      state,
      key,
      description,
    ]);
    return say(ctx, alignColumns(rows).join("\n") || `No action matches "${words}".`);
  }
  const chosen = await showMenu<Action, { line: string; isEdited?: boolean }>(ctx, {
    title: "Actions",
    searchable: true,
    items: (query) => search(actions, query),
    cells: ({ line, state, key, description }, theme) => [
      `/${line}`,
      [state && theme.fg(/\boff$/.test(state) ? "dim" : "success", state), key && theme.fg("accent", key)]
        .filter(Boolean)
        .join("  "),
      theme.fg("muted", description),
    ],
    about: ({ description }) => description,
    actions: [
      { keys: [CONFIRM], hint: "type to search · enter run", run: ({ line }, { close }) => close({ line }) },
      { keys: ["tab"], hint: "tab add arguments", run: ({ line }, { close }) => close({ line, isEdited: true }) },
    ],
  });
  if (chosen?.isEdited) ctx.ui.setEditorText(`/${chosen.line} ${ctx.ui.getEditorText()}`);
  else if (chosen) await kit.commands.dispatch(chosen.line, ctx);
}

/** The most used first, then those with a state, then those with a key, then the rest by name. */
function listActions({ commands, keys, settings }: Kit, ctx: ExtensionContext): Action[] {
  const actions = new Map<string, Action>();
  for (const { name, description, subcommands = [] } of commands.list()) {
    actions.set(name, { line: name, description, state: oneLine(commands.stateOf(name, ctx) ?? ""), key: "" });
    for (const line of subcommands.map((word) => `${name} ${word}`)) {
      actions.set(line, { line, description, state: "", key: "", isMinor: true });
    }
  }
  for (const { command: line, key, description } of keys) {
    const known = actions.get(line);
    const action = known && !known.isMinor ? known : { line, description, state: "" };
    actions.set(line, { ...action, key: settings.isEnabled("keys") ? key : "" });
  }
  const presets = settings.isEnabled("presets") ? (settings.of("presets").list as Preset[]) : [];
  for (const [index, preset] of presets.entries()) {
    const line = `presets ${index + 1}`;
    actions.set(line, { line, description: `Switch to ${presetName(preset)}`, state: "", key: "" });
  }
  actions.delete("rig actions");
  const rank = ({ line, state, key }: Action): number =>
    MOST_USED.includes(line) ? MOST_USED.indexOf(line) : MOST_USED.length + (state ? 0 : key ? 1 : 2);
  return [...actions.values()].sort((a, b) => rank(a) - rank(b) || a.line.localeCompare(b.line));
}

/** Names that start with the query, then rows that hold every word of it; failing those, names with its letters. */
function search(actions: Action[], typed: string): Action[] {
  const query = typed.trim().toLowerCase().replace(/^\//, "");
  if (!query) return actions.filter(({ isMinor }) => !isMinor);
  const holds = (text: string): boolean => query.split(/\s+/).every((word) => text.toLowerCase().includes(word));
  const found = new Set([
    ...actions.filter(({ line }) => line === query),
    ...actions.filter(({ line }) => line.startsWith(query)),
    ...actions.filter(({ line }) => holds(line)),
    ...actions.filter(({ line, key, description, isMinor }) => !isMinor && holds(`${line} ${key} ${description}`)),
  ]);
  return found.size > 0 ? [...found] : fuzzyFilter(actions, query, ({ line }) => line);
}
