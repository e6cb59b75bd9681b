import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { fuzzyFilter } from "@earendil-works/pi-tui";
import { CONFIRM } from "./keys.ts";
import { showMenu } from "./menu.ts";

/** Has the user choose one of many distinct rows, by arrows or by typing, and returns its index. */
export async function pick(ctx: ExtensionContext, title: string, rows: readonly string[]): Promise<number | undefined> {
  if (ctx.mode !== "tui") {
    const index = rows.indexOf((await ctx.ui.select(title, [...rows])) ?? "");
    return index < 0 ? undefined : index;
  }
  const items = rows.map((label, index) => ({ label, index }));
  return showMenu<(typeof items)[number], number>(ctx, {
    title,
    searchable: true,
    items: (query) => fuzzyFilter(items, query, ({ label }) => label),
    cells: ({ label }) => [label],
    actions: [{ keys: [CONFIRM], hint: "type to search · enter choose", run: ({ index }, { close }) => close(index) }],
  });
}
