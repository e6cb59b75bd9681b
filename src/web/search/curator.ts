import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { matchesKey } from "@earendil-works/pi-tui";
import { clippedLines } from "../../kit/tool-rendering.ts";
import type { Hit } from "./provider.ts";

/** Rows taken by the heading, the selected result's details, the hint and Pi's footer. */
const CHROME_ROWS = 14;

/** Lets the user tick the results that the model may see. Escape keeps none. */
export function curate(ctx: ExtensionContext, hits: readonly Hit[], signal?: AbortSignal): Promise<Set<Hit>> {
  return ctx.ui.custom<Set<Hit>>((tui, theme, keys, done) => {
    let ticked = new Set(hits);
    let cursor = 0;
    const cancel = (): void => done(new Set());
    signal?.addEventListener("abort", cancel);

    const row = (hit: Hit): string => {
      const text = `${ticked.has(hit) ? "[x]" : "[ ]"} ${hit.title}`;
      const host = theme.fg("muted", new URL(hit.url).hostname);
      return `${hit === hits[cursor] ? theme.fg("accent", ` → ${text}`) : `   ${text}`} ${host}`;
    };
    const lines = (): string[] => {
      const height = Math.max(3, tui.terminal.rows - CHROME_ROWS);
      const top = Math.max(0, Math.min(cursor - Math.floor(height / 2), hits.length - height));
      return [
        ` ${theme.bold("Results for the model")} ${theme.fg("muted", `· ${ticked.size} of ${hits.length} ticked`)}`,
        "",
        ...hits.slice(top, top + height).map(row),
        "",
        ` ${theme.fg("mdLink", hits[cursor]?.url ?? "")}`,
        ` ${theme.fg("muted", hits[cursor]?.snippet ?? "")}`,
        "",
        ` ${theme.fg("dim", "space tick · a all or none · enter send · esc send none")}`,
      ];
    };
    const handleInput = (data: string): void => {
      const hit = hits[cursor];
      if (keys.matches(data, "tui.select.confirm")) done(ticked);
      else if (keys.matches(data, "tui.select.cancel")) cancel();
      else if (keys.matches(data, "tui.select.up")) cursor = (cursor + hits.length - 1) % hits.length;
      else if (keys.matches(data, "tui.select.down")) cursor = (cursor + 1) % hits.length;
      else if (matchesKey(data, "a")) ticked = new Set(ticked.size < hits.length ? hits : []);
      else if (matchesKey(data, "space") && hit && !ticked.delete(hit)) ticked.add(hit);
      tui.requestRender();
    };
    return { ...clippedLines(lines), handleInput, dispose: () => signal?.removeEventListener("abort", cancel) };
  });
}
