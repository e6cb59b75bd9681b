import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import {
  CancellationTokenSource,
  type ClientCapabilities,
  type ConfigurationParams,
  createMessageConnection,
  type InitializeResult,
  LSPErrorCodes,
  type MessageConnection,
  type RegistrationParams,
  ResponseError,
  type ServerCapabilities,
  StreamMessageReader,
  StreamMessageWriter,
} from "vscode-languageserver-protocol/node";
import { clip, errorMessage, oneLine } from "../../kit/output/text.ts";
import type { ShellLaunch } from "../../kit/ports/guard.ts";
import { type ProcessTree, spawnTree } from "../../kit/process/processes.ts";
import { Activity } from "./activity.ts";
import type { Placement } from "./placement.ts";
import { sectionOf, settingsOf } from "./server-settings.ts";
import { traitsOf } from "./traits.ts";

const CAPABILITIES: ClientCapabilities = {
  window: { workDoneProgress: true },
  experimental: { serverStatusNotification: true },
  workspace: {
    configuration: true,
    workspaceFolders: true,
    applyEdit: true,
    didChangeWatchedFiles: { dynamicRegistration: true },
  },
  textDocument: {
    synchronization: { didSave: true },
    publishDiagnostics: { versionSupport: true },
    diagnostic: { dynamicRegistration: true },
    hover: { contentFormat: ["markdown", "plaintext"] },
    documentSymbol: { hierarchicalDocumentSymbolSupport: true },
    codeAction: {
      dataSupport: true,
      resolveSupport: { properties: ["edit"] },
      codeActionLiteralSupport: { codeActionKind: { valueSet: ["quickfix", "refactor", "source"] } },
    },
  },
};

/** The server dropped the request, and expects it again. */
const RETRIED: number[] = [
  LSPErrorCodes.ContentModified,
  LSPErrorCodes.ServerCancelled,
  LSPErrorCodes.RequestCancelled,
];
const RETRY_DELAYS_MS = [50, 100, 200, 400, 800, 1600, 3200];

/** Rejects with the signal's reason unless `work` is first. */
export function abortable<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const onAbort = (): void => reject(signal.reason);
    if (signal.aborted) onAbort();
    signal.addEventListener("abort", onAbort);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", onAbort));
  });
}

/** The cause comes before a stack trace, which would crowd it out. */
function lastWords(stderr: string): string {
  const lines = stderr.split("\n").filter((line) => !/^(\s+at |#\d+ |\t)/.test(line));
  return oneLine(lines.join("\n")).slice(-300);
}

/** One server's process and its protocol channel. */
export class Connection {
  readonly rpc: MessageConnection;
  readonly activity: Activity;
  readonly ready: Promise<void>;
  readonly #tree: ProcessTree;
  readonly #ended = new AbortController();
  /** Aborts, with the cause, when the server has ended. */
  readonly ended: AbortSignal = this.#ended.signal;
  readonly #startsPulling = new AbortController();
  /** Aborts when a server announces, after its start, that it wants to be asked for diagnostics. */
  readonly startsPulling: AbortSignal = this.#startsPulling.signal;
  capabilities: ServerCapabilities = {};

  constructor(placement: Placement, launch: ShellLaunch) {
    const { route, root } = placement;
    this.#tree = spawnTree(launch.file, launch.args, { cwd: root, env: launch.env });
    const { child } = this.#tree;
    if (!child.stdout || !child.stdin) throw new Error(`Could not start ${route.name}: too many open files.`);
    let stderr = "";
    child.stderr?.on("data", (chunk: Buffer) => {
      stderr = (stderr + chunk).slice(-8000);
    });
    child.stdin.on("error", () => {});
    child.on("error", (error) => this.stop(`could not start: ${errorMessage(error)}`));
    child.on("exit", () => this.#tree.kill());
    child.on("close", (code, signal) => this.stop(`ended (${signal ?? `exit ${code}`}) ${lastWords(stderr)}`));

    const writer = new StreamMessageWriter(child.stdin);
    // The library turns a failed write into an unhandled rejection, which would end Pi. `close` reports the cause.
    const write = writer.write.bind(writer);
    writer.write = (message) => write(message).catch(() => {});
    this.rpc = createMessageConnection(new StreamMessageReader(child.stdout), writer);
    this.activity = new Activity(this.rpc, traitsOf(route));
    this.ready = this.#initialize(placement);
    this.ready.catch((error: unknown) => this.stop(`failed to initialise: ${clip(oneLine(errorMessage(error)), 400)}`));
  }

  get pid(): number | undefined {
    return this.#tree.child.pid;
  }

  async request<Result>(method: string, params: object, signal: AbortSignal): Promise<Result> {
    for (let tries = 1; ; tries++) {
      try {
        return await this.#requestOnce<Result>(method, params, signal);
      } catch (error) {
        if (!(error instanceof ResponseError && RETRIED.includes(error.code))) throw error;
        const delayMs = RETRY_DELAYS_MS[tries - 1];
        if (!delayMs) throw new Error(`the server dropped the request ${tries} times (${error.message}). Try again.`);
        await abortable(sleep(delayMs), signal);
      }
    }
  }

  async #requestOnce<Result>(method: string, params: object, signal: AbortSignal): Promise<Result> {
    const cancellation = new CancellationTokenSource();
    try {
      const sent = (async () => this.rpc.sendRequest<Result>(method, params, cancellation.token))();
      return await abortable(sent, signal);
    } finally {
      if (signal.aborted && !this.ended.aborted) cancellation.cancel();
    }
  }

  notify(method: string, params: object): void {
    this.ended.throwIfAborted();
    void this.rpc.sendNotification(method, params);
  }

  stop(why = "was stopped"): void {
    if (this.ended.aborted) return;
    this.#ended.abort(new Error(`the server ${why.trim()}`));
    this.#tree.kill();
    this.rpc.dispose();
  }

  async #initialize(placement: Placement): Promise<void> {
    const { root } = placement;
    const rootUri = pathToFileURL(root).href;
    const workspaceFolders = [{ uri: rootUri, name: basename(root) }];
    const { settings, initializationOptions } = settingsOf(placement);
    this.rpc.onRequest("workspace/configuration", ({ items }: ConfigurationParams) =>
      items.map((item) => sectionOf(settings, item.section) ?? {}),
    );
    this.rpc.onRequest("workspace/workspaceFolders", () => workspaceFolders);
    this.rpc.onRequest("client/registerCapability", ({ registrations }: RegistrationParams) => {
      const pull = registrations.find(({ method }) => method === "textDocument/diagnostic");
      if (pull) {
        this.capabilities.diagnosticProvider = pull.registerOptions ?? {};
        this.#startsPulling.abort();
      }
      return null;
    });
    // Progress, refresh and message requests only need an answer.
    this.rpc.onRequest(() => null);
    this.rpc.listen();

    // No process id: inside the sandbox, a server would find Pi gone and exit.
    const params = { processId: null, rootUri, workspaceFolders, capabilities: CAPABILITIES };
    const result = await this.request<InitializeResult>("initialize", { ...params, initializationOptions }, this.ended);
    this.capabilities = { ...this.capabilities, ...result.capabilities };
    this.notify("initialized", {});
    this.notify("workspace/didChangeConfiguration", { settings });
  }
}
