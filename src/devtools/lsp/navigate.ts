import {
  type DocumentSymbol,
  type Hover,
  type Location,
  type LocationLink,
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
import { pathOf } from "./documents.ts";
import { deliver, planChanges } from "./edits.ts";
import { where } from "./format.ts";
import type { NavigateCall } from "./parameters.ts";
import type { Use } from "./pool.ts";
import { readSource } from "./sources.ts";
import { targetOf } from "./target.ts";

const PROVIDERS = {
  definition: "definitionProvider",
  references: "referencesProvider",
  hover: "hoverProvider",
  symbols: "documentSymbolProvider",
  rename: "renameProvider",
} satisfies Record<NavigateCall["action"], keyof ServerCapabilities>;

const KIND_NAMES = new Map(Object.entries(SymbolKind).map(([name, kind]) => [kind, name.toLowerCase()]));

export async function navigate(call: NavigateCall, use: Use): Promise<TextResult> {
  const { action, symbol, newName } = call;
  if (action === "rename" && !newName) throw new ArgumentError('rename needs "newName".');
  const { placements, ask } = await targetOf(call, use);
  const headers = { Server: placements[0].route.name };
  const answer = await ask(placements[0], async (server, document, signal) => {
    if (!server.connection.capabilities[PROVIDERS[action]])
      throw new Error(`${headers.Server} cannot do ${action}. Use grep.`);
    // Until it has checked the file, a new server answers from a half-loaded project.
    if (server.documents.pullsDiagnostics) await server.diagnostics(document, signal);
    const textDocument = { uri: document.uri };
    const request = <Result>(method: string, params: object): Promise<Result | null> =>
      server.connection.request(method, params, signal);
    if (action === "symbols") {
      const symbols = await (symbol
        ? request<SymbolInformation[]>("workspace/symbol", { query: symbol })
        : request<(DocumentSymbol | SymbolInformation)[]>("textDocument/documentSymbol", { textDocument }));
      return symbolLines(symbols ?? [], use.cwd).join("\n");
    }
    const at = { textDocument, position: positionOf(document.text, call) };
    if (action === "hover") return hoverText(await request<Hover>("textDocument/hover", at));
    if (action === "rename")
      return planChanges((await request<WorkspaceEdit>("textDocument/rename", { ...at, newName })) ?? {});
    const params = action === "references" ? { ...at, context: { includeDeclaration: true } } : at;
    const places = await request<Location | (Location | LocationLink)[]>(`textDocument/${action}`, params);
    return locationLines([places ?? []].flat(), server.placement.root, use.cwd);
  });
  if (typeof answer === "string")
    return present({ headers, body: answer || "The server found nothing there.", label: action, extension: "txt" });
  if (answer.length === 0)
    throw new Error(`${headers.Server} found nothing to rename there. Check the line and symbol.`);
  return deliver(answer, call.write ?? false, headers, use);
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
  const word = new RegExp(`(?<![\\p{L}\\d_$])${symbol.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")}(?![\\p{L}\\d_$])`, "u");
  const isComment = (content: string): boolean => /^\s*(\/\/|\/?\*|# )/.test(content);
  const index = line ? line - 1 : lines.findIndex((content) => word.test(content) && !isComment(content));
  const character = lines[index]?.search(word) ?? -1;
  if (character < 0)
    throw new Error(
      `"${symbol}" is not ${line ? `on line ${line}: ${clip(oneLine(lines[index] ?? ""), 200)}` : "in the file."}`,
    );
  // In `a.b`, the last name is the one meant.
  return { line: index, character: character + symbol.lastIndexOf(".") + 1 };
}

async function locationLines(places: (Location | LocationLink)[], root: string, cwd: string): Promise<string> {
  const starts = places.map((place) =>
    "uri" in place
      ? { path: pathOf(place.uri), at: place.range.start }
      : { path: pathOf(place.targetUri), at: place.targetSelectionRange.start },
  );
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
