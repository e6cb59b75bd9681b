import type { Diagnostic, FullDocumentDiagnosticReport, Position } from "vscode-languageserver-protocol/node";
import type { ShellLaunch } from "../../kit/ports/guard.ts";
import { Queue } from "../../kit/process/queue.ts";
import { abortable, Connection } from "./connection.ts";
import { Documents, type OpenDocument, TSSERVER_REQUEST } from "./documents.ts";
import type { Placement } from "./placement.ts";

interface TsserverDiagnostic {
  start: { line: number; offset: number };
  end: { line: number; offset: number };
  text: string;
  code: number;
  category: string;
}

/** The project changed in a way that this server cannot be trusted to follow. */
export class OutdatedServer extends Error {}

/** A running language server. It does one job at a time, so that no job sees another's text. */
export class Server {
  readonly placement: Placement;
  readonly connection: Connection;
  readonly documents: Documents;
  readonly #queue = new Queue();

  constructor(placement: Placement, launch: ShellLaunch) {
    this.placement = placement;
    this.connection = new Connection(placement, launch);
    this.documents = new Documents(this.connection, placement);
    this.#queue.run(() => this.connection.ready).catch(() => {});
  }

  /** Runs `job` once the server knows what is on disk. */
  async run<Result>(job: (signal: AbortSignal) => Promise<Result>, outer: AbortSignal): Promise<Result> {
    const { ended } = this.connection;
    const signal = AbortSignal.any([outer, ended]);
    const turn = this.#queue.run(async () => {
      signal.throwIfAborted();
      if (await this.documents.refresh(signal)) return job(signal);
      throw new OutdatedServer("the project changed too much for the running server");
    });
    return abortable(turn, signal);
  }

  /** Diagnostics for exactly this version of the text. Asking is exact; waiting for a push is the last resort. */
  async diagnostics(document: OpenDocument, signal: AbortSignal): Promise<Diagnostic[]> {
    const { connection, documents } = this;
    if (!documents.pullsDiagnostics) {
      const pushed = await documents
        .settled(document, AbortSignal.any([signal, connection.startsPulling]))
        .catch(() => undefined);
      signal.throwIfAborted();
      if (pushed) return pushed;
    }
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
    return (await Promise.all(["syntacticDiagnosticsSync", "semanticDiagnosticsSync"].map(ask)))
      .flat()
      .map(fromTsserver);
  }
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
