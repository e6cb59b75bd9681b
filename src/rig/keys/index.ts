import type { KeyId } from "@earendil-works/pi-tui";
import { Type } from "typebox";
import { defineFeature } from "../../kit/feature.ts";
import { say } from "../../kit/ui/say.ts";

/** Registers the key table, so it comes after every feature that adds to it. */
export const keys = defineFeature({
  id: "keys",
  summary: "The rig's keyboard shortcuts; each one also has a command",
  defaults: { bindings: {} },
  schema: () => ({
    bindings: Type.Record(Type.String(), Type.String(), {
      description: 'A key for each action that /rig keys lists, such as "ctrl+alt+m"; "" for none.',
    }),
  }),
  setup(pi, kit, settings) {
    const table = kit.keys;
    for (const binding of table) {
      binding.key = (settings.bindings[binding.id] ?? binding.key).toLowerCase().replaceAll(" ", "") as KeyId;
    }
    const taken = new Map<string, string>();
    const problems = Object.keys(settings.bindings)
      .filter((id) => !table.some((binding) => binding.id === id))
      .map((id) => `"${id}" is not an action of an enabled feature`);
    for (const { id, key, command, description } of table.filter((binding) => binding.key)) {
      if (taken.has(key)) problems.push(`${key} is bound to both ${taken.get(key)} and ${id}`);
      else pi.registerShortcut(key, { description, handler: (ctx) => kit.commands.dispatch(command, ctx) });
      taken.set(key, taken.get(key) ?? id);
    }

    pi.on("session_start", (_event, ctx) => {
      if (ctx.mode !== "tui") return;
      // Many terminals send Alt+Shift+R as Escape and a capital R, which Pi does not read as a key.
      ctx.ui.onTerminalInput((data) => {
        const letter = data.length === 2 && data.startsWith("\x1b") ? /[A-Z]/.exec(data)?.[0].toLowerCase() : undefined;
        return taken.has(`alt+shift+${letter}`) ? { data: `\x1b[${letter?.charCodeAt(0)};4u` } : undefined;
      });
    });
    kit.addCommand("rig keys", {
      description: "List the rig's keys",
      run(_args, ctx) {
        const rows = table.map(({ id, key, command }) => `${(key || "none").padEnd(14)} ${id.padEnd(22)} /${command}`);
        say(ctx, [...rows, `Change one under "keys": { "bindings": … } in ${kit.settings.path("user")}.`].join("\n"));
      },
    });
    kit.checks.push({
      id: "keys",
      run: () =>
        problems.length === 0
          ? { status: "PASS", evidence: `${taken.size} bound, none twice` }
          : {
              status: "WARN",
              evidence: problems.join("; "),
              remedy: "Correct keys.bindings; /rig keys lists the actions.",
            },
    });
  },
});
