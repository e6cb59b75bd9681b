import {
  type DocumentSymbol,
  type Hover,
  type Position,
  type ServerCapabilities,
  type SymbolInformation,
  SymbolKind,
  type WorkspaceEdit,
} from "vscode-languageserver-protocol/node";
import { present, type TextResult } from "../../kit/output/output.ts";
import { clip, oneLine } from "../../kit/output/text.ts";
import { ArgumentError } from "../../kit/owners/argument-error.ts";
import { isWithin } from "../../kit/storage/paths.ts";
import { isSecretPath } from "../../kit/storage/secrets.ts";
import { whenLoaded } from "./check.ts";
import { type OpenDocument, pathOf } from "./documents.ts";
import { deliver, type FileChange, planChanges } from "./edits.ts";
import { where } from "./format.ts";
import { isComment, type Place, placesOf, wordPattern } from "./mentions.ts";
import type { NavigateCall } from "./parameters.ts";
import type { Use } from "./pool.ts";
import type { Server } from "./server.ts";
import { readSource } from "./sources.ts";
import { targetOf } from "./target.ts";
import { findUses, type Query, requireProvider } from "./uses.ts";

const PROVIDERS = {
  definition: "definitionProvider",
  references: "referencesProvider",
  hover: "hoverProvider",
  symbols: "documentSymbolProvider",
  rename: "renameProvider",
} satisfies Record<NavigateCall["action"], keyof ServerCapabilities>;

const KIND_NAMES = new Map(Object.entries(SymbolKind).map(([name, kind]) => [kind, name.toLowerCase()]));

export async function navigate(call: NavigateCall, use: Use): Promise<TextResult> {
  const { action, newName } = call;
  if (action === "rename" && !newName) throw new ArgumentError('rename needs "newName".');
  const target = await targetOf(call, use);
  const [{ route, root }] = target.placements;
  const locate = (text: string): Position => positionOf(text, call);
  if (action === "rename") {
    const rename: Query<FileChange> = async ({ connection }, at, signal) =>
      planChanges(
        (await connection.request<WorkspaceEdit | null>("textDocument/rename", { ...at, newName }, signal)) ?? {},
      );
    const { found, doubts } = await findUses(target, use, {
      provider: PROVIDERS.rename,
      action,
      locate,
      query: rename,
    });
    if (found.length > 0) return deliver(found, call.write ?? false, { Server: route.name, Doubtful: doubts }, use);
    throw new Error(
      `${route.name} found nothing to rename there. ${doubts.join(". ") || "Check the line and symbol"}.`,
    );
  }
  if (action === "references") {
    const query: Query<Place> = (server, at, signal) =>
      placesOf(server, "references", { ...at, context: { includeDeclaration: true } }, signal);
    const { found, doubts } = await findUses(target, use, { provider: PROVIDERS.references, action, locate, query });
    return show(await locationLines(found, root, use.cwd), doubts);
  }
  return target.ask(target.placements[0], async (server, document, limits) => {
    requireProvider(server, PROVIDERS[action], action);
    const doubts = await whenLoaded(server, document, limits, false);
    return show(await lookUp(server, document, call, use.cwd, limits.signal), doubts);
  });

  function show(text: string, doubts: string[]): Promise<TextResult> {
    if (!text && doubts.length > 0) throw new Error(`${route.name} could not tell: ${doubts.join(". ")}.`);
    const headers = { Server: route.name, Doubtful: doubts };
    return present({ headers, body: text || "The server found nothing there.", label: action, extension: "txt" });
  }
}

async function lookUp(
  server: Server,
  document: OpenDocument,
  call: NavigateCall,
  cwd: string,
  signal: AbortSignal,
): Promise<string> {
  const textDocument = { uri: document.uri };
  const request = <Result>(method: string, params: object): Promise<Result | null> =>
    server.connection.request(method, params, signal);
  if (call.action === "symbols") {
    const symbols = await (call.symbol
      ? request<SymbolInformation[]>("workspace/symbol", { query: call.symbol })
      : request<(DocumentSymbol | SymbolInformation)[]>("textDocument/documentSymbol", { textDocument }));
    return symbolLines(symbols ?? [], cwd).join("\n");
  }
  const at = { textDocument, position: positionOf(document.text, call) };
  if (call.action === "hover") return hoverText(await request<Hover>("textDocument/hover", at));
  return locationLines(await placesOf(server, "definition", at, signal), server.placement.root, cwd);
}

/** A symbol's first use on the line, or in the file. Both count UTF-16 units, as the protocol does. */
function positionOf(
  text: string,
  { symbol, line, column }: Pick<NavigateCall, "symbol" | "line" | "column">,
): Position {
  const lines = text.split(/\r\n|\r|\n/);
  if (line && line > lines.length) throw new Error(`The file has only ${lines.length} lines.`);
  if (line && column) return { line: line - 1, character: column - 1 };
  if (!symbol)
    throw new ArgumentError('Give "symbol", with "line" if it occurs more than once; or "line" and "column".');
  const word = wordPattern(symbol);
  const index = line ? line - 1 : lines.findIndex((content) => word.test(content) && !isComment(content));
  const character = lines[index]?.search(word) ?? -1;
  if (character < 0)
    throw new Error(
      `"${symbol}" is not ${line ? `on line ${line}: ${clip(oneLine(lines[index] ?? ""), 200)}` : "in the file."}`,
    );
  // In `a.b`, the last name is the one meant.
  return { line: index, character: character + symbol.lastIndexOf(".") + 1 };
}

async function locationLines(starts: Place[], root: string, cwd: string): Promise<string> {
  const rows: string[] = [];
  for (const [path, group] of Map.groupBy(starts, (start) => start.path)) {
    // The guard has not been asked about other folders, so a place there is named and not quoted.
    const mayQuote = (isWithin(root, path) || isWithin(cwd, path)) && !isSecretPath(path);
    const lines = mayQuote
      ? await readSource(path).then(
          ({ text }) => text.split("\n"),
          () => [],
        )
      : [];
    for (const { at } of group)
      rows.push(`${where(path, at, cwd)}  ${clip(oneLine(lines[at.line] ?? ""), 160)}`.trimEnd());
  }
  return rows.join("\n");
}

function symbolLines(symbols: (DocumentSymbol | SymbolInformation)[], cwd: string, indent = ""): string[] {
  const lineOf = (symbol: DocumentSymbol | SymbolInformation): number =>
    "range" in symbol ? symbol.range.start.line : 0;
  return symbols
    .toSorted((a, b) => lineOf(a) - lineOf(b))
    .flatMap((symbol) => {
      const label = `${indent}${KIND_NAMES.get(symbol.kind) ?? "symbol"} ${symbol.name}`;
      if ("location" in symbol)
        return [`${label}  ${where(pathOf(symbol.location.uri), symbol.location.range.start, cwd)}`];
      const span = `${symbol.range.start.line + 1}-${symbol.range.end.line + 1}`;
      return [`${label}  lines ${span}`, ...symbolLines(symbol.children ?? [], cwd, `${indent}  `)];
    });
}

function hoverText(hover: Hover | null): string {
  const parts = [hover?.contents ?? []].flat();
  return parts
    .map((part) => (typeof part === "string" ? part : part.value))
    .join("\n\n")
    .trim();
}
