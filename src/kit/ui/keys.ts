// The keys of every list and scrolling text. They are Pi's, as the user has bound them.
import { getKeybindings, type Keybinding, type KeyId, matchesKey } from "@earendil-works/pi-tui";

export const CONFIRM = "tui.select.confirm";
export const CANCEL = "tui.select.cancel";

/** A key as it is, or one of Pi's actions. */
export type Key = KeyId | Extract<Keybinding, `tui.select.${string}`>;

const SHORT_NAMES: Record<string, string> = { escape: "esc", up: "↑", down: "↓", pageUp: "PgUp", pageDown: "PgDn" };

export function isPressed(data: string, ...keys: Key[]): boolean {
  return keys.some((key) => (isAction(key) ? getKeybindings().matches(data, key) : matchesKey(data, key)));
}

function isAction(key: Key): key is Extract<Key, Keybinding> {
  return key.startsWith("tui.");
}

/** By how many rows a key moves; 0 for any other key. `j` and `k` count unless the view takes text. */
export function rowsMoved(data: string, page: number, { takesText = false } = {}): number {
  if (isPressed(data, "tui.select.up")) return -1;
  if (isPressed(data, "tui.select.down")) return 1;
  if (isPressed(data, "tui.select.pageUp")) return -page;
  if (isPressed(data, "tui.select.pageDown")) return page;
  if (takesText) return 0;
  return Number(isPressed(data, "j")) - Number(isPressed(data, "k"));
}

/** Hints are written with Pi's default keys. This puts the user's in their place. */
export function withBoundKeys(hint: string): string {
  const up = nameOf("tui.select.up");
  const down = nameOf("tui.select.down");
  const names: Record<string, string> = {
    enter: nameOf(CONFIRM),
    esc: nameOf(CANCEL),
    "↑↓": up.length + down.length > 2 ? `${up}/${down}` : up + down,
    PgUp: nameOf("tui.select.pageUp"),
    PgDn: nameOf("tui.select.pageDown"),
  };
  return hint.replace(/(?<!\S)(enter|esc|↑↓|PgUp|PgDn)(?!\S)/g, (key) => names[key] ?? key);
}

function nameOf(action: Keybinding): string {
  const [key = "(no key)"] = getKeybindings().getKeys(action);
  return SHORT_NAMES[key] ?? key;
}
