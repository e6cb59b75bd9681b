import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { frame, hintLines, innerWidth } from "../../kit/ui/frame.ts";
import { CANCEL, CONFIRM, isPressed, rowsMoved } from "../../kit/ui/keys.ts";
import { listRows, moved } from "../../kit/ui/scrolling.ts";
import type { Hit } from "./provider.ts";

/** Rows taken by the heading, the selected result's details, the hint and Pi's footer. */
const CHROME_ROWS = 14;

/** Lets the user tick the results that the model may see. Escape keeps none. */
export function curate(ctx: ExtensionContext, hits: readonly Hit[], signal?: AbortSignal): Promise<Set<Hit>> {
  return ctx.ui.custom<Set<Hit>>((tui, theme, _keys, done) => {
    let ticked = new Set(hits);
    let cursor = 0;
    const cancel = (): void => done(new Set());
    signal?.addEventListener("abort", cancel);

    const row = (hit: Hit): string => {
      const text = `${ticked.has(hit) ? "[x]" : "[ ]"} ${hit.title}`;
      const host = theme.fg("muted", new URL(hit.url).hostname);
      return `${text} ${host}`;
    };
    const height = (): number => Math.max(3, tui.terminal.rows - CHROME_ROWS);
    const render = (width: number): string[] => {
      const draw = (inSight: Hit[]): string[] => inSight.map(row);
      const lines = [
        `${theme.bold("Results for the model")} ${theme.fg("muted", `· ${ticked.size} of ${hits.length} ticked`)}`,
        ...listRows({ items: hits, selected: cursor, height: height(), draw }, theme),
        "",
        theme.fg("mdLink", hits[cursor]?.url ?? ""),
        theme.fg("muted", hits[cursor]?.snippet ?? ""),
        "",
        ...hintLines(["space tick", "a all or none", "enter send", "esc send none"], innerWidth(width), theme),
      ];
      return frame(lines, width, theme);
    };
    const handleInput = (data: string): void => {
      const hit = hits[cursor];
      const step = rowsMoved(data, height());
      if (isPressed(data, CONFIRM)) done(ticked);
      else if (isPressed(data, CANCEL)) cancel();
      else if (Math.abs(step) === 1) cursor = (cursor + step + hits.length) % hits.length;
      else if (step !== 0) cursor = moved(cursor, step, hits.length);
      else if (isPressed(data, "a")) ticked = new Set(ticked.size < hits.length ? hits : []);
      else if (isPressed(data, "space") && hit && !ticked.delete(hit)) ticked.add(hit);
      tui.requestRender();
    };
    return { render, invalidate() {}, handleInput, dispose: () => signal?.removeEventListener("abort", cancel) };
  });
}
