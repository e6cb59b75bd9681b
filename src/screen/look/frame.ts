import { CustomEditor, type ExtensionContext, type Theme } from "@earendil-works/pi-coding-agent";
import {
  compositeTuiLine,
  type EditorComponent,
  isFocusable,
  stripTerminalSequences,
  visibleWidth,
} from "@earendil-works/pi-tui";
import { textOf } from "../../kit/output/text.ts";
import type { Kit } from "../../kit/owners/kit.ts";
import { fit, type Segment } from "../fit.ts";
import type { FooterSettings } from "../footer/settings.ts";
import { usageReader } from "../footer/usage.ts";
import { modeForms, modelForms } from "../labels.ts";
import { oncePerBeat, sharedIn } from "../shared.ts";

/** The run of border at a line's end, before a corner if it has one. */
const FREE_BORDER = /(─+)([╮╯┐┘]?)$/;
/** Cells of border kept on each side of a label, and its padding. */
const MARGIN = 2;
const PADDING = 1;
const BETWEEN = " · ";

type Labels = Record<"model" | "review" | "mode", Segment>;

/** Returns a function that writes the labels into an editor's borders, and tells which found room. */
export function framer(
  kit: Kit,
  ctx: ExtensionContext,
): (lines: readonly string[], width: number) => { lines: string[]; shown: string[] } {
  const readUsage = usageReader(ctx);
  const withProvider = new Set(ctx.modelRegistry.getAvailable().map(({ provider }) => provider)).size > 1;
  // Pi draws the editor twice in a frame, and a border seldom changes.
  const drawn = new Map<string, { inputs: string; line: string; texts: string[] }>();
  const readLabels = oncePerBeat(sharedIn(kit), (): Labels => {
    const { theme } = ctx.ui;
    const { aliases } = kit.settings.of("footer") as FooterSettings;
    const review = kit.commands.stateOf("review-level", ctx) ?? "auto";
    return {
      model: {
        forms: modelForms(ctx, { aliases, withProvider, routed: readUsage().routed }, theme),
        priority: 3,
      },
      review: { forms: review === "auto" ? [] : [theme.fg("muted", `review ${review}`)], priority: 1 },
      mode: { forms: modeForms(kit.commands.stateOf("perm", ctx), theme), priority: 2 },
    };
  });
  return (original, width) => {
    const { theme } = ctx.ui;
    const labels = readLabels(width);
    const lines = [...original];
    const shown = [] as string[];
    const write = (row: number, names: (keyof Labels)[]): void => {
      const border = lines[row] ?? "";
      const segments = names.map((name) => labels[name]);
      const inputs = [width, border, ...segments.flatMap(({ forms }) => forms)].join("\n");
      const known = drawn.get(names.join());
      const { line, texts } = known?.inputs === inputs ? known : labelBorder(border, segments, width, theme);
      drawn.set(names.join(), { inputs, line, texts });
      if (texts.some(Boolean)) lines[row] = line;
      shown.push(...names.filter((_name, index) => texts[index]));
    };
    // Completions come below the lower border.
    const bottom = lines.findLastIndex((line) => /^[╰└]?─/.test(stripTerminalSequences(line)));
    write(0, ["model"]);
    if (bottom > 0) write(bottom, ["review", "mode"]);
    return { lines, shown };
  };
}

function labelBorder(
  line: string,
  segments: Segment[],
  width: number,
  theme: Theme,
): { line: string; texts: string[] } {
  const [, free = "", corner = ""] = FREE_BORDER.exec(stripTerminalSequences(line)) ?? [];
  const room = free.length - 2 * (MARGIN + PADDING);
  if (room < 6) return { line, texts: [] };
  const texts = fit(segments, room, BETWEEN.length);
  const label = ` ${texts.filter(Boolean).join(theme.fg("dim", BETWEEN))} `;
  const start = visibleWidth(line) - corner.length - MARGIN - visibleWidth(label);
  return { line: compositeTuiLine(line, label, start, visibleWidth(label), width), texts };
}

/** Goes round whichever editor is set, and draws only while `isOn`. */
export function installFrame(kit: Kit, ctx: ExtensionContext, isOn: () => boolean): void {
  const inner = ctx.ui.getEditorComponent();
  const frame = framer(kit, ctx);
  ctx.ui.setEditorComponent((tui, theme, keys) => {
    const editor = inner?.(tui, theme, keys) ?? new CustomEditor(tui, theme, keys, { embedWorkingStatus: true });
    const render = editor.render.bind(editor);
    let shown: string[] = [];
    editor.render = (width) => {
      const lines = render(width);
      const framed = isOn() && kit.lifetime.ctx ? frame(lines, width) : { lines, shown: [] };
      shown = framed.shown;
      return framed.lines;
    };
    // While a dialog or another editor has its place, the footer shows them again.
    sharedIn(kit).framed = () => (isFocusable(editor) && editor.focused ? shown : []);
    recallPrompts(editor, ctx);
    return editor;
  });
}

/** Pi carries the draft over to a new editor, but not the history. */
function recallPrompts(editor: EditorComponent, { sessionManager }: ExtensionContext): void {
  for (const entry of sessionManager.getBranch()) {
    if (entry.type === "message" && entry.message.role === "user") editor.addToHistory?.(textOf(entry.message.content));
  }
}
