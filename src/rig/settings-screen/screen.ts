import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import type { OwnedCommand } from "../../kit/owners/commands.ts";
import { CONFIRM } from "../../kit/ui/keys.ts";
import { showMenu } from "../../kit/ui/menu.ts";
import type { FeatureRow } from "./rows.ts";

export interface ScreenOutcome {
  /** Whether each changed feature is now on. */
  changes: Map<string, boolean>;
  /** The command that was picked, which closes the screen. */
  action?: OwnedCommand;
}

type Item = FeatureRow | OwnedCommand;

const labelOf = (item: Item): string => ("id" in item ? item.id : `/${item.name}`);
const aboutOf = (item: Item): string => ("id" in item ? item.summary : item.description);

export async function showScreen(
  ctx: ExtensionCommandContext,
  rows: FeatureRow[],
  actions: OwnedCommand[],
): Promise<ScreenOutcome> {
  const changes = new Map<string, boolean>();
  // One that has a state, such as the look, is a setting and leads the list.
  const items = [...actions.filter(({ state }) => state), ...rows, ...actions.filter(({ state }) => !state)];
  const action = await showMenu<Item, OwnedCommand>(ctx, {
    title: "pi-rig · closing saves",
    searchable: true,
    items: (query) => search(items, query),
    cells(item, theme) {
      const about = theme.fg("muted", aboutOf(item));
      if (!("id" in item)) return [labelOf(item), theme.fg("accent", item.state?.(ctx) ?? ""), about];
      const isOn = changes.get(item.id) ?? item.isLoaded;
      const remark = changes.has(item.id) ? "" : theme.fg("dim", item.remark);
      return [item.id, `${isOn ? theme.fg("success", "on ") : theme.fg("dim", "off")} ${remark}`, about];
    },
    about: (item) =>
      aboutOf(item) + ("id" in item && item.tokens !== 0 && item.enabled ? ` (${item.remark} in each request)` : ""),
    actions: [
      {
        keys: [CONFIRM],
        hint: "type to search · enter switch or run",
        run(item, { close }) {
          if (!("id" in item)) close(item);
          else if (!changes.delete(item.id)) changes.set(item.id, !item.isLoaded);
        },
      },
    ],
  });
  return { changes, action };
}

/** Names that start with the query, then rows that hold every word of it. */
function search(items: Item[], typed: string): Item[] {
  const query = typed.trim().toLowerCase();
  const holds = (text: string): boolean => query.split(/\s+/).every((word) => text.toLowerCase().includes(word));
  return [
    ...new Set([
      ...items.filter((item) => labelOf(item).toLowerCase().startsWith(query)),
      ...items.filter((item) => holds(labelOf(item))),
      ...items.filter((item) => holds(`${labelOf(item)} ${aboutOf(item)}`)),
    ]),
  ];
}
