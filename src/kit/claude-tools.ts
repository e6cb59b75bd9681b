// Claude Code's names for tools, as they stand in permissions, hooks and the tool lists of agents and skills.

/** The first of Pi's tools is the closest. */
const CLAUDE_TOOLS: Readonly<Record<string, readonly string[]>> = {
  Bash: ["bash", "proc"],
  Read: ["read"],
  Write: ["write"],
  Edit: ["edit"],
  MultiEdit: ["edit"],
  Grep: ["grep"],
  Glob: ["find"],
  LS: ["ls"],
  WebFetch: ["fetch", "read_url"],
  WebSearch: ["web_search"],
  Agent: ["task"],
  Task: ["task"],
  Skill: ["skill"],
  AskUserQuestion: ["ask_user"],
  TodoWrite: ["todo"],
};

/** Undefined for a tool that has no counterpart. A name may end in `*`, for all tools of an MCP server. */
export function piToolsFor(claudeName: string): readonly string[] | undefined {
  if (!claudeName.startsWith("mcp__"))
    return Object.hasOwn(CLAUDE_TOOLS, claudeName) ? CLAUDE_TOOLS[claudeName] : undefined;
  const name = claudeName.replace(/[^\w*]/g, "_");
  const namesServer = !claudeName.slice("mcp__".length).includes("__") && !name.endsWith("*");
  return [namesServer ? `${name}__*` : name];
}
