import type { Theme, ThemeColor } from "@earendil-works/pi-coding-agent";
import { oneLine } from "../../kit/output/text.ts";
import { MAX_OPEN_ROWS, type Panel } from "../../kit/owners/panels.ts";
import { isOpen, type Todo } from "./list.ts";

const LOOKS: Record<Todo["status"], { mark: string; colour: ThemeColor }> = {
  pending: { mark: "[ ]", colour: "text" },
  in_progress: { mark: "[>]", colour: "accent" },
  completed: { mark: "[x]", colour: "dim" },
  cancelled: { mark: "[-]", colour: "dim" },
};

export function rowOf({ content, status }: Todo, theme?: Theme): string {
  const { mark, colour } = LOOKS[status] ?? LOOKS.pending;
  const row = `${mark} ${oneLine(content)}`;
  return theme ? theme.fg(colour, row) : row;
}

export function progressOf(todos: readonly Todo[]): string {
  const wanted = todos.filter(({ status }) => status !== "cancelled");
  return `${wanted.filter(({ status }) => status === "completed").length} of ${wanted.length} done`;
}

/** It shows while something is open. */
export function todoPanel(todos: () => readonly Todo[]): Panel {
  return {
    id: "todo",
    label: "To do",
    order: 5,
    summary(theme) {
      const next = todos().find(({ status }) => status === "in_progress") ?? todos().find(isOpen);
      return next && theme.fg("muted", `${progressOf(todos())} · ${oneLine(next.content)}`);
    },
    rows(theme) {
      // A panel is short, so the finished start of a long list gives way.
      const from = todos().length > MAX_OPEN_ROWS ? Math.max(0, todos().findIndex(isOpen) - 1) : 0;
      return todos()
        .slice(from)
        .map((todo) => rowOf(todo, theme));
    },
  };
}
