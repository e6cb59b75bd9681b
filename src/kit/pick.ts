import { DynamicBorder, type ExtensionContext, getSelectListTheme } from "@earendil-works/pi-coding-agent";
import { fuzzyFilter, Input, matchesKey, SelectList, truncateToWidth } from "@earendil-works/pi-tui";

const LIST_KEYS = ["up", "down", "pageUp", "pageDown", "enter", "escape", "ctrl+c"] as const;

/** Has the user choose one of many distinct rows, by arrows or by typing, and returns its index. */
export async function pick(ctx: ExtensionContext, title: string, rows: readonly string[]): Promise<number | undefined> {
  if (ctx.mode !== "tui") {
    const index = rows.indexOf((await ctx.ui.select(title, [...rows])) ?? "");
    return index < 0 ? undefined : index;
  }
  return ctx.ui.custom<number | undefined>((tui, theme, _keys, done) => {
    const items = rows.map((label, index) => ({ label, value: `${index}` }));
    const [search, border] = [new Input(), new DynamicBorder((line) => theme.fg("border", line))];
    const listFor = (query: string): SelectList => {
      const matches = fuzzyFilter(items, query, ({ label }) => label);
      const height = Math.max(3, Math.min(12, tui.terminal.rows - 12));
      return Object.assign(new SelectList(matches, height, getSelectListTheme()), {
        onSelect: ({ value }: { value: string }) => done(Number(value)),
        onCancel: () => done(undefined),
      });
    };
    let list = listFor("");
    search.focused = true;
    return {
      invalidate() {},
      handleInput(data: string) {
        if (LIST_KEYS.some((key) => matchesKey(data, key))) return list.handleInput(data);
        search.handleInput(data);
        list = listFor(search.getValue());
      },
      render: (width: number) =>
        [
          ...border.render(width),
          ` ${theme.bold(title)}`,
          ...search.render(width),
          ...list.render(width),
          ` ${theme.fg("dim", "type to search · enter choose · esc close")}`,
          ...border.render(width),
        ].map((line) => truncateToWidth(line, width, "…")),
    };
  });
}
