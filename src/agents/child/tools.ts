import type { ToolDefinition } from "@earendil-works/pi-coding-agent";
import type { LoadedExtensions } from "../../kit/pi-internals/extension-runner.ts";
import type { ParentSession } from "../host.ts";

const DELEGATING = ["task", "hub"];
/** Not worth offering to a read-only role while the guard is off. What such a role may do is decided by effects. */
const ALWAYS_REFUSED = ["bash", "powershell", "edit", "write", "proc"];
const SEARCHING = ["grep", "find", "ls"];

/** The main agent's tools that can work for a child. Those that reach other tools are bound to the parent's session. */
export function offeredTools({ pi, kit }: ParentSession): string[] {
  const active = new Set(pi.getActiveTools());
  const usable = pi.getAllTools().filter(({ name, exposure, reachesTools }) => {
    const ours = kit.tools.get(name);
    if (ours) return !ours.mainAgentOnly && (active.has(name) || (exposure === "deferred" && active.has("use_tool")));
    return active.has(name) && !reachesTools;
  });
  return usable.map(({ name }) => name);
}

export interface ToolLimits {
  /** What the role lists; tools that the parent lacks are passed over. */
  role: string[] | undefined;
  disallowed: string[];
  /** What the call lists; each must be on offer. */
  call: string[] | undefined;
  readOnly: boolean;
  mayDelegate: boolean;
}

/** No list means all. A name that ends in `*` stands for the tools of an MCP server. */
export function isListed(list: readonly string[] | undefined, tool: string): boolean {
  const name = tool.toLowerCase();
  const covers = (listed: string): boolean =>
    listed.endsWith("*") ? name.startsWith(listed.slice(0, -1)) : listed === name;
  return list?.some((listed) => covers(listed.toLowerCase())) ?? true;
}

/** The parent's tools, narrowed by the role and then by the call. */
export function narrowTools(offered: readonly string[], limits: ToolLimits, { kit }: ParentSession): string[] {
  // Pi keeps these three off because the shell does their work, so having the shell is having them.
  const implied = offered.includes("bash") ? SEARCHING.filter((name) => !offered.includes(name)) : [];
  const asksFor = (name: string): boolean => isListed(limits.role ?? limits.call ?? [], name);
  let tools = [...offered, ...implied.filter(asksFor)].filter(
    (name) => name !== "use_tool" && isListed(limits.role, name) && !isListed(limits.disallowed, name),
  );
  if (!limits.mayDelegate) tools = tools.filter((name) => !DELEGATING.includes(name));
  if (limits.readOnly && !kit.ports.guard) {
    const inPlaceOfShell = tools.includes("bash") ? SEARCHING : [];
    tools = [...new Set([...tools.filter((name) => !ALWAYS_REFUSED.includes(name)), ...inPlaceOfShell])].filter(
      (name) => !isListed(limits.disallowed, name),
    );
  }
  const missing = limits.call?.filter((name) => name !== "use_tool" && !isListed(tools, name)) ?? [];
  if (missing.length > 0)
    throw new Error(`"tools" can only narrow, and ${missing.join(", ")} is not among: ${tools.join(", ")}.`);
  tools = tools.filter((name) => isListed(limits.call, name));
  const canPatch = offered.includes("apply_patch") && tools.includes("edit");
  tools = [...tools.filter((name) => name !== "apply_patch"), ...(canPatch ? ["apply_patch"] : [])];
  const hasRareTool = tools.some((name) => kit.tools.isDeferred(name));
  return hasRareTool ? [...tools, "use_tool"] : tools;
}

/** Extensions' definitions of these tools. For the rest, the child's session builds Pi's own. */
export function toolDefinitions(names: readonly string[], { runner }: LoadedExtensions): ToolDefinition[] {
  return names.flatMap((name) => runner.getToolDefinition(name) ?? []);
}
