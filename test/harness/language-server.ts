// A language server with chosen faults, named on its command line. Each line that holds BAD is an error.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import {
  createMessageConnection,
  type Diagnostic,
  ResponseError,
  StreamMessageReader,
  StreamMessageWriter,
} from "vscode-languageserver-protocol/node";
import { until } from "./server.ts";

const LAG_MS = 700;
const has = (fault: string): boolean => process.argv.includes(fault);
const rpc = createMessageConnection(new StreamMessageReader(process.stdin), new StreamMessageWriter(process.stdout));
/** It loads first, finds nothing when asked, and pushes what a build of the files on disk finds. */
const isRust = has("rust-analyzer");
const refusals = [-32801, -32802];
const withErrors = new Set<string>();
let isLoaded = !isRust;

function errorsIn(text: string): Diagnostic[] {
  return text.split("\n").flatMap((message, line) => {
    const start = { line, character: 0 };
    return /BAD|\)]}/.test(message) ? [{ range: { start, end: start }, message }] : [];
  });
}

async function check(uri: string, version: number, text: string): Promise<void> {
  if (text.includes("CRASH")) process.exit(7);
  if (isRust || has("silent") || text.includes("HANG")) return;
  if (text.includes("WAIT")) await until(() => existsSync("go"), "the file go");
  const diagnostics = errorsIn(text);
  if (diagnostics.length > 0) withErrors.add(uri);
  else if (!withErrors.delete(uri) && has("dart")) return;
  const params = {
    uri: has("respell") ? uri.replace("(", "%28").replace(")", "%29") : uri,
    version: has("unversioned") ? undefined : version,
    diagnostics,
  };
  const publish = (): Promise<void> => rpc.sendNotification("textDocument/publishDiagnostics", params);
  if (has("pulls")) inProgress("lint", publish);
  else setTimeout(publish, has("lag") ? LAG_MS : 0);
}

function inProgress(token: string, work: () => unknown): void {
  void rpc.sendNotification("$/progress", { token, value: { kind: "begin", title: token } });
  setTimeout(() => {
    work();
    void rpc.sendNotification("$/progress", { token, value: { kind: "end" } });
  }, LAG_MS);
}

function build(): void {
  for (const file of readdirSync(".").filter((name) => name.endsWith(".x"))) {
    const params = { uri: pathToFileURL(file).href, diagnostics: errorsIn(readFileSync(file, "utf8")) };
    void rpc.sendNotification("textDocument/publishDiagnostics", params);
  }
}

function finishLoading(): void {
  isLoaded = true;
  const health = has("unhealthy") ? { health: "error", message: "Failed to load workspaces." } : { health: "ok" };
  void rpc.sendNotification("experimental/serverStatus", { quiescent: true, ...health });
}

rpc.onRequest("initialize", () => {
  const diagnosticProvider = isRust || has("pulls") ? {} : undefined;
  return { capabilities: { textDocumentSync: 1, referencesProvider: true, diagnosticProvider } };
});
rpc.onNotification("initialized", () => {
  if (isRust && !has("stuck")) setTimeout(finishLoading, LAG_MS);
});
rpc.onNotification("rust-analyzer/runFlycheck", () => inProgress("rust-analyzer/flycheck/0", build));
rpc.onRequest("textDocument/diagnostic", () => ({ kind: "full", items: [] }));
rpc.onRequest("textDocument/references", ({ textDocument: { uri }, position }) => {
  const code = has("drops") ? refusals.shift() : undefined;
  if (code) return new ResponseError(code, "content modified");
  return isLoaded ? [{ uri, range: { start: position, end: position } }] : [];
});
rpc.onNotification("textDocument/didOpen", ({ textDocument: { uri, version, text } }) => check(uri, version, text));
rpc.onNotification("textDocument/didChange", ({ textDocument: { uri, version }, contentChanges: [{ text }] }) =>
  check(uri, version, text),
);
rpc.listen();
