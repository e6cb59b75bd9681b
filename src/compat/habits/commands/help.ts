import type { Kit } from "../../../kit/owners/kit.ts";
import { packagePath } from "../../../kit/storage/paths.ts";
import { alignColumns } from "../../../kit/ui/columns.ts";
import { sandboxState } from "./greeting.ts";

/** `needs` is the rig's command behind a row, which goes when its feature is off. */
const ROWS: { name: string; does: string; needs?: string }[] = [
  { name: "init", does: "Draft an AGENTS.md for this project" },
  { name: "clear", does: "Start afresh; /resume goes back", needs: "renew" },
  { name: "model", does: "Choose a model; /login adds a provider" },
  { name: "perm", does: "Choose what the model may do unasked", needs: "perm" },
  { name: "sandbox", does: "Try the sandbox, and see what commands can reach", needs: "sandbox" },
  { name: "rewind", does: "Take back files, the conversation or both", needs: "rewind" },
  { name: "review", does: "Review the working tree, or a pull request", needs: "local-review" },
  { name: "context", does: "See what fills the context; /compact summarises it", needs: "context" },
  { name: "agents", does: "Watch and steer child agents", needs: "agents" },
  { name: "rig", does: "Switch features on and off; /rig doctor checks them", needs: "rig" },
  { name: "rig actions", does: "Search every action of the rig", needs: "rig actions" },
  { name: "hotkeys", does: "List the keys" },
];

export function helpText(kit: Kit): string {
  const present = new Set(kit.commands.list().map(({ name }) => name));
  const rows = ROWS.filter(({ needs }) => !needs || present.has(needs)).map(({ name, does }) => [`/${name}`, does]);
  const mode = kit.ports.guard ? `Mode: ${kit.ports.guard.mode()}. ` : "";
  return [
    "Type a request. @ names a file, ! runs a command, / lists commands, and Escape interrupts.",
    "",
    ...alignColumns(rows),
    "",
    `${mode}${sandboxState(kit)}. The manual is in ${packagePath("docs")}`,
  ].join("\n");
}
