// References and renames. A server knows only the packages that it has loaded, so its answer is held against the text.
import type { Position, ServerCapabilities, TextDocumentPositionParams } from "vscode-languageserver-protocol/node";
import { errorMessage } from "../../kit/output/text.ts";
import { whenLoaded } from "./check.ts";
import type { OpenDocument } from "./documents.ts";
import { nameFiles } from "./format.ts";
import { findEmbedded, findMentions, type Mention, meaningOf, nameAt, type Place, placesOf } from "./mentions.ts";
import type { Use } from "./pool.ts";
import type { Limits, Server } from "./server.ts";
import type { Target } from "./target.ts";

export type Query<Item> = (server: Server, at: TextDocumentPositionParams, signal: AbortSignal) => Promise<Item[]>;

interface Search<Item> {
  action: string;
  provider: keyof ServerCapabilities;
  locate(text: string): Position;
  query: Query<Item>;
}

interface Progress<Item> {
  found: Item[];
  doubts: string[];
  definitions: Place[];
  /** Files that hold the name, and that nothing has accounted for yet. */
  open: Mention[];
  name?: string;
}

const MAX_EXAMINED = 40;
const MAX_OTHER_SERVERS = 4;
const MAX_NAMED = 10;

export function requireProvider(server: Server, provider: keyof ServerCapabilities, action: string): void {
  if (server.connection.capabilities[provider]) return;
  throw new Error(`${server.placement.route.name} cannot do ${action}. Use grep.`);
}

export async function findUses<Item extends { path: string }>(
  target: Target,
  use: Use,
  search: Search<Item>,
): Promise<{ found: Item[]; doubts: string[] }> {
  const [home] = target.placements;
  const progress = await target.ask(home, (server, document, limits) =>
    askHome(server, document, search, target, limits),
  );
  const elsewhere = Map.groupBy(progress.open, ({ path }) => target.other(path)?.root);
  elsewhere.delete(home.root);
  for (const mentions of [...elsewhere.values()].slice(0, MAX_OTHER_SERVERS)) {
    const placement = mentions[0] && target.other(mentions[0].path);
    if (!placement || progress.definitions.length === 0) continue;
    await use.pool
      .run(placement, use.request, target.timeoutMs, (server, limits) =>
        askOther(server, mentions, search, progress, limits),
      )
      .catch((error: unknown) => {
        use.request.signal?.throwIfAborted();
        progress.doubts.push(errorMessage(error));
      });
  }
  const { found, doubts, open, name } = progress;
  const embedded = name ? await findEmbedded(home, name) : [];
  const paths = [...new Set([...pathsOf(open), ...embedded]).difference(pathsOf(found))];
  if (paths.length > 0)
    doubts.push(
      `"${name}" is also in ${nameFiles(paths, use.cwd, MAX_NAMED)}, left out because the server did not link it to this symbol. Look there with grep`,
    );
  return { found, doubts: [...new Set(doubts)] };
}

async function askHome<Item extends { path: string }>(
  server: Server,
  document: OpenDocument,
  { action, provider, locate, query }: Search<Item>,
  target: Target,
  limits: Limits,
): Promise<Progress<Item>> {
  const { signal, patience } = limits;
  requireProvider(server, provider, action);
  const at = { textDocument: { uri: document.uri }, position: locate(document.text) };
  const doubts = await whenLoaded(server, document, limits);
  const first = await query(server, at, signal);
  const name = nameAt(document.text, at.position);
  if (!name || first.length === 0) return { found: first, doubts, definitions: [], open: [] };

  const { mentions, isComplete } = await findMentions(server, name, pathsOf(first), patience);
  if (!isComplete) doubts.push(`not all of ${server.placement.scope} was searched for other packages that use it`);
  const canFollow = mentions.length > 0 && server.connection.capabilities.definitionProvider;
  if (!canFollow) return { found: first, doubts, definitions: [], open: mentions, name };

  const definitions = await placesOf(server, "definition", at, signal);
  if (definitions.length === 0) definitions.push({ path: document.path, at: at.position });
  const examined = new Set(foreignFirst(mentions, target).slice(0, MAX_EXAMINED));
  const open: Mention[] = [];
  for (const mention of mentions) {
    const canExamine = examined.has(mention) && !patience.aborted;
    const meaning = canExamine
      ? await meaningOf(server, mention, definitions, patience).catch(() => "unknown")
      : "unknown";
    if (meaning !== "other") open.push(mention);
  }
  // The files that were opened have brought their packages in.
  const found = open.length > 0 ? await query(server, at, patience).catch(() => first) : first;
  return { found, doubts, definitions, open: without(open, found), name };
}

/** Another package's own server knows how that package finds the definition. */
async function askOther<Item extends { path: string }>(
  server: Server,
  mentions: Mention[],
  { action, query }: Search<Item>,
  progress: Progress<Item>,
  limits: Limits,
): Promise<void> {
  const { signal } = limits;
  for (const mention of mentions.slice(0, MAX_EXAMINED)) {
    if (!progress.open.includes(mention) || limits.patience.aborted) continue;
    const document = await server.documents.send(mention.path, mention.text, signal);
    progress.doubts.push(...(await whenLoaded(server, document, limits)));
    const position = await meaningOf(server, mention, progress.definitions, signal);
    if (position === "other") progress.open = progress.open.filter((other) => other !== mention);
    if (typeof position === "string") continue;
    const more = await query(server, { textDocument: { uri: document.uri }, position }, signal);
    // Without the definition, a rename has only given the import another name.
    const hasDefinition = progress.definitions.some(({ path }) => pathsOf(more).has(path));
    if (action === "rename" && !hasDefinition) continue;
    progress.found.push(...without(more, progress.found));
    progress.open = without(progress.open, progress.found);
  }
}

/** The server is likeliest to have missed the files of other packages. */
function foreignFirst(mentions: Mention[], { placements: [home], other }: Target): Mention[] {
  const { own = [], foreign = [] } = Object.groupBy(mentions, ({ path }) =>
    other(path)?.root === home.root ? "own" : "foreign",
  );
  return [...foreign, ...own];
}

function pathsOf(items: { path: string }[]): Set<string> {
  return new Set(items.map(({ path }) => path));
}

function without<Item extends { path: string }>(items: Item[], known: { path: string }[]): Item[] {
  const paths = pathsOf(known);
  return items.filter(({ path }) => !paths.has(path));
}
