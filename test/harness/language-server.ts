// A language server with chosen faults, named on its command line. Each line that holds BAD is an error.
import { createMessageConnection, StreamMessageReader, StreamMessageWriter } from "vscode-languageserver-protocol/node";

const has = (fault: string): boolean => process.argv.includes(fault);
const rpc = createMessageConnection(new StreamMessageReader(process.stdin), new StreamMessageWriter(process.stdout));

function check(uri: string, version: number, text: string): void {
  if (text.includes("CRASH")) process.exit(7);
  if (has("silent") || text.includes("HANG")) return;
  const diagnostics = text.split("\n").flatMap((message, line) => {
    const start = { line, character: 0 };
    return message.includes("BAD") ? [{ range: { start, end: start }, message }] : [];
  });
  const params = {
    uri: has("respell") ? uri.replace("(", "%28").replace(")", "%29") : uri,
    version: has("unversioned") ? undefined : version,
    diagnostics,
  };
  setTimeout(() => rpc.sendNotification("textDocument/publishDiagnostics", params), has("lag") ? 700 : 0);
}

rpc.onRequest("initialize", () => ({ capabilities: { textDocumentSync: 1 } }));
rpc.onNotification("textDocument/didOpen", ({ textDocument: { uri, version, text } }) => check(uri, version, text));
rpc.onNotification("textDocument/didChange", ({ textDocument: { uri, version }, contentChanges: [{ text }] }) =>
  check(uri, version, text),
);
rpc.listen();
