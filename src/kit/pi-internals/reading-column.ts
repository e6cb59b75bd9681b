// Pi has no setting for a margin. This tells its renderers of a narrower terminal, moves what they write
// to the right, and moves mouse reports back. Delete it when Pi can lay itself out in a column.
import type { Terminal, TUI } from "@earendil-works/pi-tui";

/** Where the column lies in a terminal of so many columns. */
export type Placement = (columns: number) => { margin: number; width: number };

type InputHandler = (data: string) => void;

const CSI = "\x1b\\[";
/** Whatever puts the cursor in an absolute column: a return, `CSI row;column H` or `CSI column G`. */
const TO_COLUMN = new RegExp(`\\r\\n?|${CSI}(\\d*)(?:;(\\d*))?([HG])`, "g");
const MOUSE_REPORT = new RegExp(`^(${CSI}<\\d+;)(\\d+)(?=;\\d+[Mm]$)`);

/** One terminal serves the whole process, through every session and both renderers. */
const columns = new WeakMap<Terminal, { place?: Placement }>();

export function canSetColumn({ terminal }: TUI): boolean {
  const ownWidth = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(terminal), "columns");
  return typeof ownWidth?.get === "function" && typeof Reflect.get(terminal, "inputHandler") === "function";
}

/** Keeps Pi inside a column, or with undefined gives it the whole terminal again. */
export function setColumn(tui: TUI, place: Placement | undefined): void {
  const column = columns.get(tui.terminal) ?? (place && narrow(tui));
  if (!column || column.place === place) return;
  column.place = place;
  tui.requestRender(true);
}

function narrow(tui: TUI): { place?: Placement } {
  const { terminal } = tui;
  const column: { place?: Placement } = {};
  columns.set(terminal, column);
  let isRunning = true;
  const placed = (): ReturnType<Placement> => {
    const width: number = Reflect.get(Object.getPrototypeOf(terminal), "columns", terminal);
    return (isRunning && column.place?.(width)) || { margin: 0, width };
  };
  const unshifted =
    (handler: InputHandler): InputHandler =>
    (data) =>
      handler(data.replace(MOUSE_REPORT, (_all, start, x) => `${start}${Math.max(1, Number(x) - placed().margin)}`));
  const write = terminal.write.bind(terminal);
  const start = terminal.start.bind(terminal);
  const stop = terminal.stop.bind(terminal);

  Object.defineProperty(terminal, "columns", { get: () => placed().width, configurable: true });
  Reflect.set(terminal, "inputHandler", unshifted(Reflect.get(terminal, "inputHandler")));
  terminal.write = (data) => write(shifted(data, placed().margin));
  terminal.start = (onInput, onResize) => {
    isRunning = true;
    start(unshifted(onInput), onResize);
    if (placed().margin > 0) tui.requestRender(true);
  };
  // The shell, or a program that Pi hands the terminal to, starts at the real edge.
  terminal.stop = () => {
    if (placed().margin > 0) write("\r");
    isRunning = false;
    stop();
  };
  // Pi sees no change when only the margin moves.
  process.stdout.on("resize", () => isRunning && column.place && tui.requestRender(true));
  return column;
}

function shifted(output: string, margin: number): string {
  if (margin === 0) return output;
  return output.replace(TO_COLUMN, (whole, first: string, second: string | undefined, command: string | undefined) => {
    if (command === "G") return `\x1b[${Number(first || 1) + margin}G`;
    return command ? `\x1b[${first || 1};${Number(second || 1) + margin}H` : `${whole}\x1b[${margin}C`;
  });
}
