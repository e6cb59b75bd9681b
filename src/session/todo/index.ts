import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { callerOf } from "../../kit/caller.ts";
import { defineFeature } from "../../kit/feature.ts";
import { plural } from "../../kit/output/text.ts";
import { lazy } from "../../kit/process/lazy.ts";
import { STATUSES, TODO_ENTRY, type Todo } from "./list.ts";

export interface TodoCall {
  todos?: (Pick<Todo, "content"> & Partial<Todo>)[];
}

const item = {
  type: "object",
  properties: { content: { type: "string", minLength: 1, maxLength: 500 }, status: { type: "string", enum: STATUSES } },
  required: ["content"],
};

export const todo = defineFeature({
  id: "todo",
  summary: "The model's list of steps, in a panel; /rig todo",
  defaults: {},
  schema: () => ({}),
  setup(pi, kit) {
    let isInUse = false;
    const load = lazy(async () => {
      isInUse = true;
      return new (await import("./todos.ts")).Todos(pi, kit);
    });
    const followBranch = async (_event: unknown, ctx: ExtensionContext): Promise<void> => {
      if (isInUse || TODO_ENTRY.latest(ctx.sessionManager)) (await load()).followBranch(ctx);
    };
    /** Each agent keeps its list in its own session. */
    const sessions = new WeakMap<object, ExtensionAPI>();

    pi.on("session_start", followBranch);
    pi.on("session_tree", followBranch);
    kit.calls.inEachSession((session) => {
      // Whatever shrank the history has done so by now, and the request is yet to be built.
      session.on("turn_start", async (_event, ctx) => {
        sessions.set(ctx.sessionManager, session);
        if (isInUse || callerOf(ctx).child) (await import("./restate.ts")).restateIfDue(ctx);
      });
    });

    kit.addTool({
      name: "todo",
      label: "To do",
      description: "Replace your list of steps, which the user sees. Without todos, show it.",
      signature: "{todos:[{content,status:pending|in_progress|completed}]} the whole list, for long work",
      aliases: ["TodoWrite", "TodoRead", "update_plan"],
      parameters: Type.Unsafe<TodoCall>({
        type: "object",
        properties: { todos: { type: "array", items: item, maxItems: 100 } },
      }),
      effects: () => [],
      describeCall: ({ todos }) => (Array.isArray(todos) ? plural(todos.length, "item") : ""),
      execute: async (_id, call, _signal, _onUpdate, ctx) =>
        (await load()).runTool(call, sessions.get(ctx.sessionManager) ?? pi, ctx),
    });
    kit.addCommand("rig todo", {
      description: "Show the model's list of steps, or clear it",
      subcommands: ["clear"],
      run: async (args, ctx) => (await load()).runCommand(args, ctx),
    });
  },
});
