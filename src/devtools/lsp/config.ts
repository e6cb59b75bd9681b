import { join } from "node:path";
import { CONFIG_DIR_NAME, getAgentDir } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { Value } from "typebox/value";
import { errorMessage, isRecord } from "../../kit/output/text.ts";
import { parseJsonObject, readUserFile } from "../../kit/settings/jsonc.ts";
import { DEFAULT_ROUTES, type Route } from "./routes.ts";

export interface LspConfig {
  routes: Route[];
  timeoutMs: number;
  /** Absent for the built-in routes. */
  file?: { path: string; text: string; inProject: boolean };
}

const DEFAULT_TIMEOUT_MS = 20_000;
const strings = Type.Array(Type.String());

const fileSchema = Type.Object({
  timeout: Type.Optional(Type.Number({ minimum: 1, maximum: 600_000 })),
  servers: Type.Record(
    Type.String(),
    Type.Object({
      command: Type.Array(Type.String(), { minItems: 1 }),
      extensions: strings,
      rootMarkers: Type.Optional(strings),
      env: Type.Optional(Type.Record(Type.String(), Type.String())),
      initialization: Type.Optional(Type.Unknown()),
      skipDirectories: Type.Optional(strings),
      diagnosticsSettleMs: Type.Optional(Type.Number({ minimum: 0 })),
    }),
  ),
});

/** The project's `pi-lsp.json`, else the user's, else the built-in routes. A file replaces them all. */
export function readConfig(cwd: string): LspConfig {
  const projectFile = join(cwd, CONFIG_DIR_NAME, "pi-lsp.json");
  for (const path of [projectFile, join(getAgentDir(), "pi-lsp.json")]) {
    try {
      const text = readUserFile(path);
      if (text?.trim()) return { ...parseConfig(text), file: { path, text, inProject: path === projectFile } };
    } catch (error) {
      throw new Error(`Cannot use ${path}: ${errorMessage(error)}. Fix it, or remove it to use the built-in servers.`);
    }
  }
  return { routes: DEFAULT_ROUTES, timeoutMs: DEFAULT_TIMEOUT_MS };
}

export function parseConfig(text: string): LspConfig {
  const { $schema: _schema, ...written } = parseJsonObject(text);
  const { timeout, ...bareMap } = written;
  const config = isRecord(written.servers) ? written : { timeout, servers: bareMap };
  if (!Value.Check(fileSchema, config)) {
    const [problem] = Value.Errors(fileSchema, config);
    throw new Error(`${problem?.instancePath.slice(1).replaceAll("/", ".")} ${problem?.message}`);
  }
  const routes = Object.entries(config.servers).map(([name, server]): Route => {
    const extensions = server.extensions.map((extension) =>
      extension
        .trim()
        .toLowerCase()
        .replace(/^\*?\.?/, "."),
    );
    const sameProgram = DEFAULT_ROUTES.find(({ command }) => command[0] === server.command[0]);
    const sameLanguage = DEFAULT_ROUTES.find((known) => known.extensions.includes(extensions[0] ?? ""));
    const rootMarkers = (sameProgram ?? sameLanguage)?.rootMarkers ?? [];
    const { install, diagnosticsSettleMs } = sameProgram ?? {};
    return { rootMarkers, install, diagnosticsSettleMs, ...server, name, extensions };
  });
  return { routes, timeoutMs: config.timeout ?? DEFAULT_TIMEOUT_MS };
}
