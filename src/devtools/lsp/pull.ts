import type { Diagnostic, FullDocumentDiagnosticReport, Position } from "vscode-languageserver-protocol/node";
import type { Connection } from "./connection.ts";
import { type OpenDocument, TSSERVER_REQUEST } from "./documents.ts";

interface TsserverDiagnostic {
  start: { line: number; offset: number };
  end: { line: number; offset: number };
  text: string;
  code: number;
  category: string;
}

/** Asks for the diagnostics of exactly this version of the text. */
export async function pull(connection: Connection, document: OpenDocument, signal: AbortSignal): Promise<Diagnostic[]> {
  if (connection.capabilities.diagnosticProvider) {
    const params = { textDocument: { uri: document.uri } };
    return (await connection.request<FullDocumentDiagnosticReport>("textDocument/diagnostic", params, signal)).items;
  }
  const ask = async (command: string): Promise<TsserverDiagnostic[]> => {
    const params = { command: TSSERVER_REQUEST, arguments: [command, { file: document.uri }] };
    const { body } = await connection.request<{ body?: TsserverDiagnostic[] }>(
      "workspace/executeCommand",
      params,
      signal,
    );
    if (!body) throw new Error("tsserver gave no answer");
    return body;
  };
  return (await Promise.all(["syntacticDiagnosticsSync", "semanticDiagnosticsSync"].map(ask))).flat().map(fromTsserver);
}

function fromTsserver({ start, end, text, code, category }: TsserverDiagnostic): Diagnostic {
  const position = ({ line, offset }: typeof start): Position => ({ line: line - 1, character: offset - 1 });
  return {
    range: { start: position(start), end: position(end) },
    message: text,
    code,
    severity: category === "error" ? 1 : 2,
  };
}
