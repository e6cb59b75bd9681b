import { statSync } from "node:fs";
import type { Diagnostic } from "vscode-languageserver-protocol/node";
import { present, type TextResult } from "../../kit/output/output.ts";
import { errorMessage, plural } from "../../kit/output/text.ts";
import { resolvePath } from "../../kit/storage/resolve-path.ts";
import { isSecretPath } from "../../kit/storage/secrets.ts";
import { check } from "./check.ts";
import type { LspConfig } from "./config.ts";
import type { OpenDocument } from "./documents.ts";
import { diagnosticLine, nameFiles, severityOf, shortPath } from "./format.ts";
import { type DiagnosticsCall, under } from "./parameters.ts";
import { handles, type Placement, place, placeFile } from "./placement.ts";
import type { Use } from "./pool.ts";
import type { Route } from "./routes.ts";
import { readSource, scanSources } from "./sources.ts";

interface Outcome {
  file: string;
  /** Absent if the file was not checked. */
  diagnostics?: Diagnostic[];
  why?: string;
  /** Why there may be more than was found. */
  doubts?: string[];
}

const DEFAULT_FILES = 50;
/** Files opened together, so that a server that pushes works on them at once. */
const BATCH = 25;

export async function diagnose(call: DiagnosticsCall, use: Use): Promise<TextResult & { isError: boolean }> {
  const { cwd } = use;
  const config = await use.pool.config(use.request.signal);
  const wish = { cwd, server: call.server, root: call.root && resolvePath(call.root, cwd) };
  const found = await listFiles(call, config, cwd);
  const outcomes: Outcome[] = [];
  const work: { file: string; placement: Placement }[] = [];
  let taken = 0;
  let skipped = 0;
  for (const file of found) {
    if (taken >= (call.limit ?? DEFAULT_FILES)) {
      skipped++;
      continue;
    }
    const placements = placeFile(file, config.routes, wish);
    if (placements.length === 0) outcomes.push({ file, why: "no language server is set up for this kind of file" });
    if (placements.some(({ argv }) => argv)) taken++;
    work.push(...placements.map((placement) => ({ file, placement })));
  }
  const notes = new Set<string>();
  const groups = Map.groupBy(work, ({ placement }) => `${placement.route.name} in ${shortPath(placement.root, cwd)}`);
  await Promise.all(
    groups.values().map(async (group) => {
      const files = group.map(({ file }) => file);
      if (group[0]) outcomes.push(...(await checkFiles(files, group[0].placement, config, use, notes)));
    }),
  );
  use.request.signal?.throwIfAborted();
  if (skipped > 0) notes.add(`${plural(skipped, "more file")} not checked. Raise limit, or name fewer paths.`);
  for (const { file, diagnostics } of outcomes) if (diagnostics) use.pool.onChecked?.(file, use.request.caller);
  const servers = [...groups].filter(([, group]) => group[0]?.placement.argv).map(([name]) => name);
  return report(outcomes, { Server: servers, Note: [...notes] }, cwd);
}

async function listFiles(
  { paths = ["."], root, server }: DiagnosticsCall,
  config: LspConfig,
  cwd: string,
): Promise<string[]> {
  const routes = config.routes.filter((route) =>
    server ? route.name === server : !route.isOptional || place(route, cwd, cwd).argv,
  );
  const skip = routes.flatMap(({ skipDirectories = [] }) => skipDirectories);
  const isLinted = (route: Route, file: string): boolean => placeFile(file, [route], { cwd, server }).length > 0;
  const wants = (file: string): boolean =>
    !isSecretPath(file) &&
    routes.some((route) => handles(route, file) && (!route.needsMarker || isLinted(route, file)));
  const files = new Set<string>();
  for (const path of paths.map((written) => resolvePath(under(root, written), cwd))) {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) throw new Error(`There is no file or folder ${path}. Check the path.`);
    for (const file of stats.isDirectory() ? (await scanSources([path], wants, { skip })).stamps.keys() : [path])
      files.add(file);
  }
  if (files.size === 0) throw new Error(`No file in ${paths.join(", ")} has a language server. /lsp lists them.`);
  return [...files];
}

async function checkFiles(
  files: string[],
  placement: Placement,
  config: LspConfig,
  use: Use,
  notes: Set<string>,
): Promise<Outcome[]> {
  const outcomes = new Map<string, Outcome>();
  try {
    for (let at = 0; at < files.length; at += BATCH) {
      await use.pool.run(placement, use.request, config.timeoutMs, async (server, limits) => {
        const documents: OpenDocument[] = [];
        for (const file of files.slice(at, at + BATCH)) {
          const source = await readSource(file).catch(
            (error) => void outcomes.set(file, { file, why: errorMessage(error) }),
          );
          if (source) documents.push(await server.documents.send(file, source.text, limits.signal));
        }
        if (!server.documents.isComplete)
          notes.add(`${placement.scope} is too large to watch whole, so changes to other files may be missed.`);
        await check(server, documents, limits, (file, found) => outcomes.set(file, { file, ...found }));
      });
    }
  } catch (error) {
    for (const file of files) if (!outcomes.has(file)) outcomes.set(file, { file, why: errorMessage(error) });
  }
  return [...outcomes.values()];
}

async function report(
  outcomes: Outcome[],
  headers: Record<string, string[]>,
  cwd: string,
): Promise<TextResult & { isError: boolean }> {
  const checked = new Set(outcomes.filter(isConclusive).map(({ file }) => file));
  const findings = outcomes
    .flatMap(({ file, diagnostics = [] }) => diagnostics.map((diagnostic) => ({ file, diagnostic })))
    .filter(({ diagnostic }) => severityOf(diagnostic) !== "hint")
    .sort((a, b) => a.file.localeCompare(b.file) || a.diagnostic.range.start.line - b.diagnostic.range.start.line);
  const counts = Map.groupBy(findings, ({ diagnostic }) => severityOf(diagnostic));
  const summary = [...counts].map(([severity, list]) => plural(list.length, severity)).join(", ") || "no problems";
  const result = await present({
    headers: {
      Checked: checked.size > 0 ? `${plural(checked.size, "file")}, ${summary}` : undefined,
      "Not checked": byReason(outcomes, ({ why }) => (why ? [why] : []), cwd),
      Doubtful: byReason(outcomes, ({ doubts = [] }) => doubts, cwd),
      ...headers,
    },
    body: findings.map(({ file, diagnostic }) => diagnosticLine(file, diagnostic, cwd)).join("\n"),
    label: "diagnostics",
    extension: "txt",
  });
  return { ...result, isError: checked.size === 0 };
}

/** Finding nothing, with a doubt, is not a check. */
function isConclusive({ diagnostics, doubts = [] }: Outcome): boolean {
  if (!diagnostics) return false;
  return doubts.length === 0 || diagnostics.some((found) => severityOf(found) !== "hint");
}

function byReason(outcomes: Outcome[], reasonsOf: (outcome: Outcome) => string[], cwd: string): string[] {
  const pairs = outcomes.flatMap((outcome) => reasonsOf(outcome).map((reason) => ({ reason, file: outcome.file })));
  return [...Map.groupBy(pairs, ({ reason }) => reason)].map(([reason, list]) => {
    const files = list.map(({ file }) => file);
    return `${nameFiles(files, cwd)}: ${reason}`;
  });
}
