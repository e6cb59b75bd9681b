import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { CONFIRM } from "../../kit/ui/keys.ts";
import { type Menu, showMenu } from "../../kit/ui/menu.ts";
import { BIAS, type Column, DEFAULT_COLUMN, WIDTH } from "./column.ts";
import type { Focus } from "./focus.ts";

const NUMBERS = {
  width: { ...WIDTH, coarse: 5, fine: 1, presets: [80, 100, 120] },
  bias: { ...BIAS, coarse: 25, fine: 5, presets: [-100, -80, -25, 0, 25, 80, 100] },
};
const LABELS = { on: "Focus", width: "Width", bias: "Bias", save: "Apply", session: "Apply for this session" };

type Row = keyof typeof LABELS;

const ABOUT: Record<Row, string> = {
  on: "Off, Pi takes the terminal's whole width.",
  width: `In cells. Presets: ${NUMBERS.width.presets.join(", ")}.`,
  bias: `From flush left to flush right. Presets: ${NUMBERS.bias.presets.join(", ")}.`,
  save: "Keeps the column for later sessions too.",
  session: "Leaves your settings as they are.",
};

/** Shows each change at once. Undefined, with the column as it was, if the user discards them. */
export async function configure(
  focus: Focus,
  ctx: ExtensionContext,
): Promise<{ change: Partial<Column>; isSaved: boolean } | undefined> {
  const original = focus.column;
  focus.show({ ...original, on: true });
  const opened = JSON.stringify(focus.column);
  for (;;) {
    const row = await showMenu(ctx, menuFor(focus));
    if (row) return { change: focus.column, isSaved: row === "save" };
    const isChanged = JSON.stringify(focus.column) !== opened;
    if (isChanged && !(await ctx.ui.confirm("Discard these changes?", "The column goes back to how it was."))) continue;
    focus.show(original);
    return undefined;
  }
}

function menuFor(focus: Focus): Menu<Row, Row> {
  const change = (row: Row, next: (value: number, limits: (typeof NUMBERS)["width"]) => number): void => {
    if (row === "on") focus.show({ ...focus.column, on: !focus.column.on });
    if (row !== "width" && row !== "bias") return;
    const { minimum, maximum } = NUMBERS[row];
    focus.show({ ...focus.column, [row]: Math.max(minimum, Math.min(maximum, next(focus.column[row], NUMBERS[row]))) });
  };
  const step = (sign: number, size: "coarse" | "fine") => (row: Row) =>
    change(row, (value, limits) => value + sign * limits[size]);
  const reset = (row: Row): void => {
    if (row === "width" || row === "bias") change(row, () => DEFAULT_COLUMN[row]);
  };
  return {
    title: "Reading column",
    start: 1,
    items: () => Object.keys(LABELS) as Row[],
    cells(row, theme) {
      const { on, width, bias } = focus.column;
      const value = { on: on ? "on" : "off", width, bias, save: "", session: "" }[row];
      return [LABELS[row], theme.fg("accent", `${value}`)];
    },
    about: (row) => ABOUT[row],
    actions: [
      { keys: ["left", "h"], hint: "←→ step", run: step(-1, "coarse") },
      { keys: ["right", "l"], run: step(1, "coarse") },
      { keys: ["shift+left", "shift+h"], hint: "H/L fine", run: step(-1, "fine") },
      { keys: ["shift+right", "shift+l"], run: step(1, "fine") },
      {
        keys: [CONFIRM],
        hint: "enter preset or apply",
        run(row, { close }) {
          if (row === "save" || row === "session") close(row);
          else change(row, (value, { presets }) => presets.find((preset) => preset > value) ?? Math.min(...presets));
        },
      },
      { keys: ["r"], hint: "r/R reset", run: reset },
      { keys: ["shift+r"], run: () => focus.show({ ...DEFAULT_COLUMN, on: true }) },
    ],
  };
}
