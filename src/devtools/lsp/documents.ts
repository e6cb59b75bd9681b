import { fileURLToPath, pathToFileURL } from "node:url";
import type { Diagnostic, PublishDiagnosticsParams } from "vscode-languageserver-protocol/node";
import { abortable, type Connection } from "./connection.ts";
import type { Placement } from "./placement.ts";
import { languageId } from "./routes.ts";
import { readSource, type Scan } from "./sources.ts";
import { traitsOf } from "./traits.ts";
import { canFollow, scanProject } from "./watched.ts";

export interface OpenDocument {
  path: string;
  uri: string;
  text: string;
  version: number;
  /** The count of changes to the project when this version was sent. */
  generation: number;
  sentAt: number;
  /** What the server has pushed for this version, and when. */
  pushed?: { diagnostics: Diagnostic[]; at: number };
  /** Called on a push. */
  onPush?: () => void;
}

/** typescript-language-server pushes in parts and with no version, but passes a question on to tsserver. */
export const TSSERVER_REQUEST = "typescript.tsserverRequest";
const MAX_OPEN = 100;
const MAX_CHANGES = 50;
const CHANGED = 2;
const CREATED = 1;

/** Servers spell URIs in their own ways, so documents are matched by decoded path. */
export function pathOf(uri: string): string {
  if (!uri.startsWith("file:")) return uri;
  return fileURLToPath(uri).replace(/^\/?[a-z]:/i, (drive) => drive.toUpperCase());
}

/** Keeps what a server believes equal to what is on disk, whoever changed it. */
export class Documents {
  readonly #connection: Connection;
  readonly #placement: Placement;
  readonly #open = new Map<string, OpenDocument>();
  /** The latest push for each file, open or not, whatever its version. Empty ones are left out. */
  readonly lastPushed = new Map<string, Diagnostic[]>();
  #scan: Scan | undefined;
  #generation = 0;
  #version = 0;
  /** Whether the server says which version its diagnostics are for. */
  #namesVersions = false;

  constructor(connection: Connection, placement: Placement) {
    this.#connection = connection;
    this.#placement = placement;
    connection.rpc.onNotification("textDocument/publishDiagnostics", (params: PublishDiagnosticsParams) => {
      const path = pathOf(params.uri);
      if (params.diagnostics.length > 0) this.lastPushed.set(path, params.diagnostics);
      else this.lastPushed.delete(path);
      const document = this.#open.get(path);
      const isVersioned = typeof params.version === "number";
      this.#namesVersions ||= isVersioned;
      // lua-language-server names the version of an error, but not of the all-clear.
      const isAllClear = !isVersioned && traitsOf(placement.route).isSilentWhenClean;
      if (!document || (this.#namesVersions && params.version !== document.version && !isAllClear)) return;
      document.pushed = { diagnostics: params.diagnostics, at: Date.now() };
      document.onPush?.();
    });
  }

  get isComplete(): boolean {
    return this.#scan?.isComplete ?? true;
  }

  get generation(): number {
    return this.#generation;
  }

  /** The files that are watched, those under the server's root first. */
  get paths(): string[] {
    return [...(this.#scan?.stamps.keys() ?? [])];
  }

  get settleMs(): number {
    return this.#placement.route.diagnosticsSettleMs ?? 800;
  }

  get pullsDiagnostics(): boolean {
    const { diagnosticProvider, executeCommandProvider } = this.#connection.capabilities;
    return Boolean(diagnosticProvider || executeCommandProvider?.commands.includes(TSSERVER_REQUEST));
  }

  /** Whether an answer about an older text cannot be told from one about the present. */
  get mayAnswerLate(): boolean {
    return !this.#namesVersions && !this.pullsDiagnostics;
  }

  /** Sends what changed on disk. False if only a fresh server can be trusted with a change of this kind. */
  async refresh(signal: AbortSignal): Promise<boolean> {
    const scan = await abortable(scanProject(this.#placement), signal);
    const before = this.#scan?.stamps ?? scan.stamps;
    const changed = [...scan.stamps].filter(([path, stamp]) => before.get(path) !== stamp).map(([path]) => path);
    const lostFile = scan.isComplete && before.keys().some((path) => !scan.stamps.has(path));
    const isFollowed = changed.every((path) => canFollow(this.#placement, path));
    if (lostFile || changed.length > MAX_CHANGES || !isFollowed) return false;

    if (changed.length > 0) {
      this.#generation++;
      const changes = changed.map((path) => ({
        uri: pathToFileURL(path).href,
        type: before.has(path) ? CHANGED : CREATED,
      }));
      this.#connection.notify("workspace/didChangeWatchedFiles", { changes });
    }
    // Opened, because a server's own file watcher may lag behind the next question.
    const unwatched = [...this.#open.keys()].filter((path) => !scan.stamps.has(path));
    for (const path of [...changed, ...unwatched]) {
      const source = await readSource(path).catch(() => undefined);
      if (source === undefined) this.#close(path);
      else if (source.text !== this.#open.get(path)?.text) await this.send(path, source.text, signal);
    }
    this.#scan = scan;
    return true;
  }

  /** Whether any file but this one has changed on disk since the last refresh. */
  async hasChangedBeside(file: string, signal: AbortSignal): Promise<boolean> {
    const { stamps } = await abortable(scanProject(this.#placement), signal);
    return stamps.entries().some(([path, stamp]) => path !== file && this.#scan?.stamps.get(path) !== stamp);
  }

  /** Has the next refresh read the file again, because the server is about to get a text that is not on disk. */
  distrust(path: string): void {
    if (this.#scan?.stamps.has(path)) this.#scan.stamps.set(path, "");
  }

  /** Makes this the server's text of the file, in a version that is newer than every other change. */
  async send(path: string, text: string, signal: AbortSignal): Promise<OpenDocument> {
    const previous = this.#open.get(path);
    const { onlyPulls, build, isSilentWhenClean } = traitsOf(this.#placement.route);
    // A build is started once for all files, not by each save.
    const checksOnSave = !this.pullsDiagnostics || !(onlyPulls || build);
    if (previous?.text === text && (previous.generation === this.#generation || !checksOnSave)) return previous;
    // An answer with no version is known to be for the new text only if the old text has had its own.
    const owesAnswer = this.mayAnswerLate && !isSilentWhenClean;
    if (previous && owesAnswer) await this.settled(previous, signal);
    if (previous && previous.text !== text) this.#generation++;

    const uri = pathToFileURL(path).href;
    const version = ++this.#version;
    const document: OpenDocument = { path, uri, text, version, generation: this.#generation, sentAt: Date.now() };
    this.#open.delete(path);
    this.#open.set(path, document);
    if (previous) {
      // The last two make clangd look at changed headers before it answers.
      const change = { contentChanges: [{ text }], wantDiagnostics: true, forceRebuild: previous.text === text };
      this.#connection.notify("textDocument/didChange", { textDocument: { uri, version }, ...change });
    } else {
      this.#connection.notify("textDocument/didOpen", {
        textDocument: { uri, version, text, languageId: languageId(path) },
      });
    }
    const sync = this.#connection.capabilities.textDocumentSync;
    // dart complains of a save that it did not ask for.
    const takesSave = typeof sync !== "object" || sync.save;
    if (checksOnSave && takesSave) this.#connection.notify("textDocument/didSave", { textDocument: { uri }, text });
    for (const oldest of [...this.#open.keys()].slice(0, -MAX_OPEN)) this.#close(oldest);
    return document;
  }

  /** The diagnostics pushed for this version, once no more have come for a while. */
  async settled(
    document: OpenDocument,
    signal: AbortSignal,
    counts: (pushed: Diagnostic[]) => boolean = () => true,
  ): Promise<Diagnostic[]> {
    const { settleMs } = this;
    const { promise, resolve } = Promise.withResolvers<Diagnostic[]>();
    let timer: NodeJS.Timeout | undefined;
    document.onPush = (): void => {
      clearTimeout(timer);
      const { pushed } = document;
      if (pushed && counts(pushed.diagnostics))
        timer = setTimeout(resolve, Math.max(0, pushed.at + settleMs - Date.now()), pushed.diagnostics);
    };
    document.onPush();
    return abortable(promise, signal).finally(() => clearTimeout(timer));
  }

  #close(path: string): void {
    const uri = this.#open.get(path)?.uri;
    if (this.#open.delete(path)) this.#connection.notify("textDocument/didClose", { textDocument: { uri } });
  }
}
