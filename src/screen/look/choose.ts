import type { ExtensionContext, Theme } from "@earendil-works/pi-coding-agent";
import { truncateToWidth, visibleWidth } from "@earendil-works/pi-tui";
import { CONFIRM } from "../../kit/ui/keys.ts";
import { showMenu } from "../../kit/ui/menu.ts";
import { say } from "../../kit/ui/say.ts";
import { saveSettings } from "../save.ts";
import { type Animation, animate } from "./animations.ts";
import type { Dresser } from "./dresser.ts";
import { framer } from "./frame.ts";
import { rainOptions } from "./rain-options.ts";
import type { Header, Indicator } from "./settings.ts";

interface Look {
  name: string;
  about: string;
  theme: string;
  header: Header;
  frame: boolean;
  indicator: Indicator;
}

const LOOKS: Look[] = [
  {
    name: "pi",
    about: "Pi's own, in the terminal's colours",
    theme: "system",
    header: "pi",
    frame: false,
    indicator: "pi",
  },
  {
    name: "rose",
    about: "A rose, an editor frame and code rain",
    theme: "rose-cyberdeck",
    header: "rose",
    frame: true,
    indicator: "rain",
  },
  {
    name: "rose-light",
    about: "For a light terminal: a rose and a frame",
    theme: "rose-light",
    header: "rose",
    frame: true,
    indicator: "shimmer",
  },
  {
    name: "synthwave",
    about: "A sunset, a frame and a bouncing bar",
    theme: "dark-purple",
    header: "synthwave",
    frame: true,
    indicator: "bar",
  },
  {
    name: "sword",
    about: "A sword on near black",
    theme: "night-dark",
    header: "sword",
    frame: false,
    indicator: "shimmer",
  },
];
const PREVIEW_FPS = 12;
const SAMPLE_ROWS = 14;

/** `/rig look [name]` */
export async function chooseLook(dresser: Dresser, name: string, ctx: ExtensionContext): Promise<void> {
  const named = LOOKS.find((candidate) => candidate.name === name.toLowerCase());
  if (name && !named)
    throw new Error(`There is no look "${name}". Use ${LOOKS.map((known) => known.name).join(", ")}.`);
  const look = named ?? (await preview(dresser, ctx));
  if (!look) return;
  const { theme, header, frame, indicator } = look;
  if (!ctx.ui.getTheme(theme)) throw new Error(`The theme ${theme} is not loaded. Enable it with pi config.`);
  await saveSettings(dresser.kit, ctx, "look", { header, frame, indicator });
  ctx.ui.setTheme(theme);
  dresser.apply();
  dresser.showHeader(header);
  say(ctx, `Saved the look ${look.name}. /zentui changes its parts, and /settings its theme.`);
}

async function preview(dresser: Dresser, ctx: ExtensionContext): Promise<Look | undefined> {
  const { ui } = ctx;
  const [originalName = "system", rain, frame] = [
    ui.theme.name,
    rainOptions(dresser.settings),
    framer(dresser.kit, ctx),
  ];
  const start = Math.max(
    0,
    LOOKS.findIndex(({ theme }) => theme === originalName),
  );
  let animation: Animation | undefined;
  let stop: (() => void) | undefined;
  const tryOn = ({ theme, indicator }: Look): void => {
    // Given as an object, a theme is shown but not saved.
    const loaded = ui.getTheme(theme);
    if (loaded) ui.setTheme(loaded);
    animation = indicator === "pi" ? undefined : animate(indicator, rain, ui.theme);
  };
  const sample = (look: Look, width: number, room: number, theme: Theme): string[] => {
    const seconds = performance.now() / 1000;
    const border = (cells: number): string => theme.fg("thinkingMedium", "─".repeat(Math.max(0, cells)));
    const label = animation?.label(seconds) ?? theme.fg("thinkingMedium", "⠋ Working");
    const top = truncateToWidth(`${border(2)} ${label} ${border(width - visibleWidth(label) - 4)}`, width, "");
    const editor = [top, theme.fg("muted", "Your next message"), border(width)];
    const framed = look.frame ? frame(editor, width).lines : editor;
    const picture = dresser.drawHeader(look.header, width, theme);
    const header = picture.length + framed.length <= room ? picture : [];
    // On a short screen the animation gives up rows first.
    const moving = animation?.rows?.(width, seconds).slice(0, Math.max(0, room - header.length - framed.length)) ?? [];
    const fitting = [...header, ...moving, ...framed];
    // The same height for every look keeps the list still.
    return [...Array<string>(Math.max(0, Math.min(room, SAMPLE_ROWS) - fitting.length)).fill(""), ...fitting];
  };
  const chosen = await showMenu<Look, Look>(ctx, {
    title: "Choose a look",
    start,
    items: () => LOOKS,
    cells: ({ name, about }, theme) => [name, theme.fg("muted", about)],
    detail: sample,
    onOpen(tui) {
      stop = dresser.kit.lifetime.every(1000 / PREVIEW_FPS, () => tui.requestRender());
      if (LOOKS[start]) tryOn(LOOKS[start]);
    },
    onMove: tryOn,
    actions: [{ keys: [CONFIRM], hint: "↑↓ preview · enter apply", run: (look, { close }) => close(look) }],
  });
  stop?.();
  // By name it would be saved, and replace a light/dark pair or a theme given for this run only.
  const isSaved = (dresser.pi.getSettings().theme ?? "system") === originalName;
  const original = isSaved ? originalName : ui.getTheme(originalName);
  if (original) ui.setTheme(original);
  return chosen;
}
