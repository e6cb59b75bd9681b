import { isRecord } from "../../kit/output/text.ts";
import { EntryKind } from "../../kit/storage/entries.ts";

export const STATUSES = ["pending", "in_progress", "completed", "cancelled"] as const;

export interface Todo {
  content: string;
  status: (typeof STATUSES)[number];
}

export const TODO_ENTRY = new EntryKind<{ todos: Todo[] }>({
  type: "rig:todo",
  followsBranch: true,
  isWhole: ({ todos }) =>
    Array.isArray(todos) && todos.every((todo) => isRecord(todo) && typeof todo.content === "string"),
});

export function isOpen({ status }: Todo): boolean {
  return status === "pending" || status === "in_progress";
}
