// MCP servers in Claude Code's and Codex's words, and in Pi's.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../../kit/output/text.ts";
import type { Origin } from "../../kit/ports/set-up.ts";
import { type Findings, type Piece, stringsIn } from "./pieces.ts";

type PiConfig = Parameters<ExtensionAPI["registerMcpServer"]>[1];
type Server = Extract<Piece, { kind: "server" }>;
type Texts = Record<string, string>;

const VARIABLE = /\$\{(\w+)(?::-([^}]*))?\}/g;
const USED_KEYS = {
  claude: ["type", "command", "args", "env", "cwd", "url", "headers", "description", "disabled"],
  codex: [
    ...["command", "args", "env", "env_vars", "cwd", "url", "http_headers", "env_http_headers", "bearer_token_env_var"],
    ...["enabled", "enabled_tools", "disabled_tools", "tool_timeout_sec"],
  ],
};

export function addServers(found: Findings, origin: Origin, servers: unknown, off: readonly string[] = []): void {
  for (const [name, config] of Object.entries(isRecord(servers) ? servers : {})) {
    if (!isRecord(config)) {
      if (name !== "$schema")
        found.noteGrave(origin.path, `the server ${name}`, "It must be an object with a command or a url.");
      continue;
    }
    if (off.includes(name) || config.enabled === false || config.disabled === true) continue;
    found.noteUnused(origin.path, config, USED_KEYS[origin.dialect], `${name}.`);
    found.add(origin, { kind: "server", name, config });
  }
}

export function piNameOf({ name, origin }: Server): string {
  return (origin.plugin ? `plugin_${origin.plugin.name}_${name}` : name).replace(/[^\w-]/g, "_");
}

/** Throws with why Pi cannot use it. */
export function piConfigOf({ config, origin }: Server, project: string): PiConfig {
  const { type, command, url } = config;
  if (type === "sse" || type === "ws") {
    throw new Error(`Pi does not speak ${type}. Use "type": "http", if the server has that, often at /mcp`);
  }
  const expand = (text: string): string => (origin.dialect === "claude" ? withVariables(text, origin, project) : text);
  const values = (table: unknown): Texts => mapValues(table, (value) => asLiteral(expand(value)));
  const shared = origin.dialect === "codex" ? codexOptions(config) : {};
  if (typeof command === "string") {
    const cwd = typeof config.cwd === "string" ? { cwd: expand(config.cwd) } : {};
    const args = (Array.isArray(config.args) ? config.args : []).map((arg) => expand(String(arg)));
    return { command: expand(command), args, env: values(config.env), ...cwd, ...shared };
  }
  if (typeof url !== "string") throw new Error("It has neither a command nor a url");
  const token = stringsIn(config.bearer_token_env_var).map((name) => ["Authorization", `Bearer \${${name}}`]);
  const fromVariables = mapValues(config.env_http_headers, (name) => `\${${name}}`);
  const headers = { ...values(config.headers ?? config.http_headers), ...fromVariables, ...Object.fromEntries(token) };
  return { url: expand(url), headers, ...shared };
}

function codexOptions(config: Record<string, unknown>): Pick<PiConfig, "timeout" | "exposure" | "toolExposure"> {
  const { tool_timeout_sec: timeout, enabled_tools: only, disabled_tools: hidden } = config;
  const toolExposure = Object.fromEntries([
    ...stringsIn(only).map((tool) => [tool, "codemode"]),
    ...stringsIn(hidden).map((tool) => [tool, "hidden"]),
  ]);
  return {
    ...(typeof timeout === "number" ? { timeout } : {}),
    ...(only === undefined ? {} : { exposure: "hidden" }),
    ...(only === undefined && hidden === undefined ? {} : { toolExposure }),
  };
}

function withVariables(text: string, { plugin }: Origin, project: string): string {
  const known: NodeJS.ProcessEnv = {
    ...process.env,
    CLAUDE_PROJECT_DIR: project,
    CLAUDE_PLUGIN_ROOT: plugin?.root,
    CLAUDE_PLUGIN_DATA: plugin?.data,
  };
  return text.replace(VARIABLE, (_whole, name: string, usual: string | undefined) => {
    const value = known[name] || (usual ?? known[name]);
    if (value === undefined) throw new Error(`It needs ${name}, which is not set. Set it and restart Pi`);
    return value;
  });
}

/** Pi would run a value that starts with `!`, and expand `$`. */
function asLiteral(value: string): string {
  return value.replaceAll("$", "$$$$").replace(/^!/, "$!");
}

function mapValues(table: unknown, change: (value: string) => string): Texts {
  const entries = Object.entries(isRecord(table) ? table : {});
  return Object.fromEntries(entries.map(([name, value]) => [name, change(String(value))]));
}
