// A server's diagnostics for the present text, with every reason to think that there may be more.
import { setTimeout as sleep } from "node:timers/promises";
import type { Diagnostic } from "vscode-languageserver-protocol/node";
import { staleBuilds } from "./built-output.ts";
import { abortable } from "./connection.ts";
import type { OpenDocument } from "./documents.ts";
import { standingDoubts } from "./doubts.ts";
import { messageOf, nameFiles, severityOf } from "./format.ts";
import { pull } from "./pull.ts";
import type { Limits, Server } from "./server.ts";
import { traitsOf } from "./traits.ts";

export interface Checked {
  diagnostics: Diagnostic[];
  doubts: string[];
}

const BUILD_START_MS = 8000;
const FIRST_PUSH_MS = 3000;
/** A syntax error in any language. */
const SURE_ERROR = "\n)]}\n";

/** Hands over each file's result as it comes, so that one slow file does not cost the others theirs. */
export async function check(
  server: Server,
  documents: OpenDocument[],
  limits: Limits,
  onResult: (file: string, checked: Checked) => void,
): Promise<void> {
  const { placement } = server;
  const texts = documents.map(({ text }) => text);
  const shared = [
    ...standingDoubts(placement),
    ...(traitsOf(placement.route).readsTypeScript ? await staleBuilds(placement, texts) : []),
    ...(await build(server, limits)),
  ];
  await Promise.all(
    documents.map(async (document) => {
      const diagnostics = await diagnosticsOf(server, document, limits);
      const doubts = [...shared, ...presentDoubts(server, waitsForWork(server)), ...failsElsewhere(server, documents)];
      if (diagnostics.some(({ code }) => code === "unlinked-file"))
        doubts.push("no crate includes it, so the compiler does not see it");
      onResult(document.path, { diagnostics, doubts });
    }),
  );
}

/** What the server gives when asked, and what it pushes: some find different things each way. */
export async function diagnosticsOf(server: Server, document: OpenDocument, limits: Limits): Promise<Diagnostic[]> {
  const { connection, documents, placement } = server;
  const { signal } = limits;
  if (!documents.pullsDiagnostics) {
    const untilPulling = AbortSignal.any([signal, connection.startsPulling]);
    const pushed = await awaitPush(server, document, { ...limits, signal: untilPulling }).catch((error: unknown) => {
      if (!connection.startsPulling.aborted) throw error;
    });
    signal.throwIfAborted();
    if (pushed) return pushed;
  }
  if (!alsoPushes(server)) return pull(connection, document, signal);

  const settlesIn = traitsOf(placement.route).build ? 0 : document.sentAt + documents.settleMs - Date.now();
  await abortable(sleep(Math.max(0, settlesIn)), signal);
  await connection.activity.idle(limits.patience);
  const pulled = await pull(connection, document, signal);
  const pushed = documents.lastPushed.get(document.path) ?? [];
  const keyOf = (found: Diagnostic): string =>
    `${found.range.start.line} ${severityOf(found)} ${found.code ?? messageOf(found)}`;
  const known = new Set(pushed.map(keyOf));
  return [...pushed, ...pulled.filter((found) => !known.has(keyOf(found)))];
}

/** Waits for a server to be able to answer about a symbol, and gives the reasons why it may still not be. */
export async function whenLoaded(
  server: Server,
  document: OpenDocument,
  limits: Limits,
  needsIndex = true,
): Promise<string[]> {
  const { connection, documents, placement } = server;
  const { indexesAside, readsTypeScript } = traitsOf(placement.route);
  // Until it has looked at the file, a new server answers from a half-loaded project, and may not yet say so.
  if (!documents.pullsDiagnostics && !document.pushed) {
    const shortly = AbortSignal.timeout(Math.max(0, document.sentAt + FIRST_PUSH_MS - Date.now()));
    const signal = AbortSignal.any([limits.patience, connection.startsPulling, shortly]);
    // No push is no failure: some servers send none for a clean file.
    await documents.settled(document, signal).catch(() => {});
  }
  if (documents.pullsDiagnostics && !alsoPushes(server)) await pull(connection, document, limits.signal);
  if (needsIndex || !indexesAside) await connection.activity.idle(limits.patience);
  return [...presentDoubts(server, true), ...(readsTypeScript ? await staleBuilds(placement, [document.text]) : [])];
}

function alsoPushes({ connection, placement }: Server): boolean {
  return Boolean(connection.capabilities.diagnosticProvider) && !traitsOf(placement.route).onlyPulls;
}

function waitsForWork(server: Server): boolean {
  if (server.documents.pullsDiagnostics) return alsoPushes(server);
  return !traitsOf(server.placement.route).indexesAside;
}

async function awaitPush(server: Server, document: OpenDocument, { signal, patience }: Limits): Promise<Diagnostic[]> {
  const { documents, connection, placement } = server;
  if (!waitsForWork(server)) return documents.settled(document, signal);
  const idle = (): Promise<void> => connection.activity.idle(AbortSignal.any([signal, patience]));
  await idle();
  const current = traitsOf(placement.route).isSilentWhenClean ? await provoke(server, document, signal) : document;
  await documents.settled(current, signal);
  // What it pushed before it started on some work may be only a part.
  await idle();
  return documents.settled(current, signal);
}

/** Silence could also be a server that has not looked. One that has just seen an error must say that it is gone. */
async function provoke(
  { documents }: Server,
  { path, text }: OpenDocument,
  signal: AbortSignal,
): Promise<OpenDocument> {
  documents.distrust(path);
  const broken = await documents.send(path, text + SURE_ERROR, signal);
  // A push about the text before it may still come. An open string or comment can swallow the error, though.
  const addedLine = text.split("\n").length;
  const hasAdded = (pushed: Diagnostic[]): boolean => pushed.some(({ range }) => range.end.line >= addedLine);
  await documents
    .settled(broken, AbortSignal.any([signal, AbortSignal.timeout(FIRST_PUSH_MS)]), hasAdded)
    .catch(() => documents.settled(broken, signal));
  return documents.send(path, text, signal);
}

/** Has the server run the compiler, if it runs one and the project has changed since. */
async function build(server: Server, { patience }: Limits): Promise<string[]> {
  const { connection, documents, placement } = server;
  const { activity } = connection;
  const compiler = traitsOf(placement.route).build;
  if (!compiler || server.builtGeneration === documents.generation) return [];
  await activity.idle(patience);
  if (patience.aborted) return [`${compiler.name} has not run on this text yet. Try again`];
  const { buildsBegun } = activity;
  connection.notify(compiler.method, { textDocument: null });
  const soon = AbortSignal.any([patience, AbortSignal.timeout(BUILD_START_MS)]);
  if (!(await activity.until(() => activity.buildsBegun > buildsBegun, soon)))
    return [`${compiler.name} did not start. Run it yourself`];
  server.builtGeneration = documents.generation;
  return [];
}

function presentDoubts({ connection, placement }: Server, mindsWork: boolean): string[] {
  const { busyWith, trouble } = connection.activity;
  const { name } = placement.route;
  return [
    ...(busyWith && mindsWork ? [`${name} is still busy (${busyWith}). Try again`] : []),
    ...(trouble ? [`${name} says: ${trouble}`] : []),
  ];
}

/** A compiler stops at the first package or stage that fails. */
function failsElsewhere({ documents, placement }: Server, asked: OpenDocument[]): string[] {
  const compiler = traitsOf(placement.route).build;
  if (!compiler) return [];
  const failing = [...documents.lastPushed]
    .filter(([, pushed]) => pushed.some((found) => severityOf(found) === "error"))
    .map(([path]) => path);
  if (failing.length === 0 || asked.some(({ path }) => failing.includes(path))) return [];
  return [`${compiler.name} fails in ${nameFiles(failing, placement.scope)}, which can hide errors here`];
}
