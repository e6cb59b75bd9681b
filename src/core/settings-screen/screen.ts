import { DynamicBorder, type ExtensionCommandContext, getSettingsListTheme } from "@earendil-works/pi-coding-agent";
import { Container, type SettingItem, SettingsList, Text } from "@earendil-works/pi-tui";
import type { OwnedCommand } from "../../kit/commands.ts";
import type { FeatureRow } from "./rows.ts";

export interface ScreenOutcome {
  /** Whether each changed feature is now on. */
  changes: Map<string, boolean>;
  /** The command that was picked, which closes the screen. */
  action?: OwnedCommand;
}

/** Rows taken by the frame, search box, description, hint and Pi's footer. */
const CHROME_ROWS = 15;

export function showScreen(
  ctx: ExtensionCommandContext,
  rows: FeatureRow[],
  actions: OwnedCommand[],
): Promise<ScreenOutcome> {
  const changes = new Map<string, boolean>();
  const asItem = ({ name, description, state }: OwnedCommand): SettingItem => {
    const value = state?.(ctx) ?? "run";
    return { id: name, label: `/${name}`, description, currentValue: value, values: [value] };
  };
  const items: SettingItem[] = [
    // One that has a state, such as the look, is a setting and leads the list.
    ...actions.filter(({ state }) => state).map(asItem),
    ...rows.map(({ id, summary, enabled, cost }) => {
      const on = `on   ${cost}`.trim();
      return { id, label: id, description: summary, currentValue: enabled ? on : "off", values: [on, "off"] };
    }),
    ...actions.filter(({ state }) => !state).map(asItem),
  ];
  return ctx.ui.custom<ScreenOutcome>((tui, theme, _keys, done) => {
    const onChange = (id: string, value: string): void => {
      const row = rows.find((candidate) => candidate.id === id);
      if (!row) done({ changes, action: actions.find(({ name }) => name === id) });
      else if (row.enabled === (value !== "off")) changes.delete(id);
      else changes.set(id, value !== "off");
    };
    const height = Math.max(4, tui.terminal.rows - CHROME_ROWS);
    const list = new SettingsList(items, height, getSettingsListTheme(), onChange, () => done({ changes }), {
      enableSearch: true,
    });
    const border = new DynamicBorder((text) => theme.fg("border", text));
    const title = `${theme.bold("pi-rig")} ${theme.fg("muted", "· tokens are per request · closing saves your changes")}`;
    const screen = new Container();
    for (const part of [border, new Text(title, 1, 0), list, border]) screen.addChild(part);
    return Object.assign(screen, { handleInput: (data: string) => list.handleInput(data) });
  });
}
