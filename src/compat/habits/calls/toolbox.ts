import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Tools } from "../../../kit/owners/tools.ts";
import type { Toolbox } from "./draft.ts";

/** By name, since MCP servers' tools count as built in too. */
const PI_TOOLS = ["read", "bash", "edit", "write", "grep", "find", "ls"];

/** `session` is the caller's. Only `main` knows who provides a tool, since a child is handed copies. */
export function toolboxOf(session: ExtensionAPI, main: ExtensionAPI, tools: Tools): Toolbox {
  const active = session.getActiveTools();
  const offered = session.getAllTools();
  const known = session === main ? offered : main.getAllTools();
  const isRare = (name: string): boolean =>
    tools.isDeferred(name) &&
    !active.includes(name) &&
    active.includes("use_tool") &&
    offered.some((tool) => tool.name === name);
  return {
    has: (name) => active.includes(name) || isRare(name),
    isRare,
    ownerOf(name) {
      if (tools.get(name)) return "rig";
      const source = known.find((tool) => tool.name === name)?.sourceInfo.source;
      if (source === undefined) return undefined;
      return source === "builtin" && PI_TOOLS.includes(name) ? "pi" : "other";
    },
    aliased: (name) => tools.find(name)?.name,
  };
}
