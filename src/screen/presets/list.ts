import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { oneLine } from "../../kit/output/text.ts";
import { CONFIRM } from "../../kit/ui/keys.ts";
import { type MenuControls, showMenu } from "../../kit/ui/menu.ts";
import type { Preset } from "./preset.ts";

export type Note = "in use" | "unavailable" | "";

type Row = Preset | "new";
type Choice = { row: Row; forAgents?: boolean };

/** Deletes and reorders in `list` itself. */
export function showList(
  ctx: ExtensionContext,
  list: Preset[],
  noteOn: (preset: Preset) => Note,
): Promise<Choice | undefined> {
  const shiftBy =
    (step: number) =>
    (row: Row, { move }: MenuControls<Choice>) => {
      if (row === "new" || !list[list.indexOf(row) + step]) return;
      const from = list.indexOf(row);
      list.splice(from + step, 0, ...list.splice(from, 1));
      move(step);
    };
  const notes = new Map(list.map((preset) => [preset, noteOn(preset)]));
  return showMenu<Row, Choice>(ctx, {
    title: "Presets · closing saves",
    start: [...notes.values()].indexOf("in use"),
    items: () => [...list, "new"],
    cells: (row, theme) =>
      row === "new"
        ? ["+", "New preset", "", ""]
        : [
            `${list.indexOf(row) + 1}`,
            oneLine(row.model),
            theme.fg("accent", row.effort),
            theme.fg("muted", notes.get(row) ?? ""),
          ],
    actions: [
      { keys: [CONFIRM], hint: "enter use", run: (row, { close }) => close({ row }) },
      {
        keys: ["alt+enter", "ctrl+enter", "a"],
        hint: "a for agents",
        run: (row, { close }) => close({ row, forAgents: true }),
      },
      { keys: ["n"], hint: "n new", run: (_row, { close }) => close({ row: "new" }) },
      { keys: ["d"], hint: "d delete", run: (row) => row !== "new" && list.splice(list.indexOf(row), 1) },
      { keys: ["shift+j"], hint: "J/K reorder", run: shiftBy(1) },
      { keys: ["shift+k"], run: shiftBy(-1) },
    ],
  });
}
