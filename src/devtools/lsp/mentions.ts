// Where a name is written, by its text alone, and what a server takes it to mean there.
import { basename, sep } from "node:path";
import type { Location, LocationLink, Position } from "vscode-languageserver-protocol/node";
import { isSecretPath } from "../../kit/storage/secrets.ts";
import { pathOf } from "./documents.ts";
import { handles, type Placement } from "./placement.ts";
import type { Server } from "./server.ts";
import { isBuiltFolder, readSource, scanSources } from "./sources.ts";
import { traitsOf } from "./traits.ts";

export interface Place {
  path: string;
  at: Position;
}

export interface Mention {
  path: string;
  text: string;
  positions: Position[];
}

/** The symbol that is looked for, at this position; some other symbol; or one that the server cannot follow. */
export type Meaning = Position | "other" | "unknown";

const NAME_CHARACTER = String.raw`[\p{L}\d_$]`;
const LINE_END = /\r\n|\r|\n/;
const IMPORT = /^\s*(import|from|use|export\s*\{)\b|\brequire\(|^\s*(type )?[\w$]+,?\s*$/;
const INSTALLED = ["node_modules", "site-packages", "vendor"];
const MAX_POSITIONS = 4;
const MAX_CHARACTERS = 100_000_000;

export function wordPattern(name: string): RegExp {
  const escaped = name.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  return new RegExp(`(?<!${NAME_CHARACTER})${escaped}(?!${NAME_CHARACTER})`, "u");
}

export function isComment(line: string): boolean {
  return /^\s*(\/\/|\/?\*|# )/.test(line);
}

export function nameAt(text: string, { line, character }: Position): string | undefined {
  const words = text.split(LINE_END)[line]?.matchAll(new RegExp(`${NAME_CHARACTER}+`, "gu"));
  return words?.find(({ 0: word, index }) => index <= character && character <= index + word.length)?.[0];
}

export async function placesOf(server: Server, request: string, params: object, signal: AbortSignal): Promise<Place[]> {
  type Answer = Location | (Location | LocationLink)[] | null;
  const answer = await server.connection.request<Answer>(`textDocument/${request}`, params, signal);
  return [answer ?? []]
    .flat()
    .map((place) =>
      "uri" in place
        ? { path: pathOf(place.uri), at: place.range.start }
        : { path: pathOf(place.targetUri), at: place.targetSelectionRange.start },
    );
}

/** The sources in the server's scope that hold the name outside a comment, less those in `known`. */
export async function findMentions(
  { documents, placement }: Server,
  name: string,
  known: Set<string>,
  signal: AbortSignal,
): Promise<{ mentions: Mention[]; isComplete: boolean }> {
  const word = wordPattern(name);
  const isWanted = (path: string): boolean =>
    handles(placement.route, path) && !known.has(path) && !isBuilt(path, placement.scope) && !isSecretPath(path);
  const mentions: Mention[] = [];
  let characters = 0;
  for (const path of documents.paths.filter(isWanted)) {
    if (signal.aborted || characters > MAX_CHARACTERS) return { mentions, isComplete: false };
    const { text } = await readSource(path).catch(() => ({ text: "" }));
    characters += text.length;
    if (!text.includes(name)) continue;
    const positions = text
      .split(LINE_END)
      .map((content, line) => ({ line, character: isComment(content) ? -1 : content.search(word) }))
      .filter(({ character }) => character >= 0);
    if (positions.length > 0) mentions.push({ path, text, positions: positions.slice(0, MAX_POSITIONS) });
  }
  return { mentions, isComplete: documents.isComplete };
}

/** The files, such as Vue's, that hold the name in code which the server does not read. */
export async function findEmbedded({ route, scope }: Placement, name: string): Promise<string[]> {
  const { embeddedIn } = traitsOf(route);
  if (!embeddedIn) return [];
  const word = wordPattern(name);
  const { stamps } = await scanSources([scope], (path) => embeddedIn.test(path), { skip: route.skipDirectories });
  const paths: string[] = [];
  for (const path of stamps.keys()) {
    const { text } = await readSource(path).catch(() => ({ text: "" }));
    if (word.test(text)) paths.push(path);
  }
  return paths;
}

/** Opens the file, which also makes the server load the package that it is in. */
export async function meaningOf(
  server: Server,
  mention: Mention,
  definitions: Place[],
  signal: AbortSignal,
): Promise<Meaning> {
  const { uri } = await server.documents.send(mention.path, mention.text, signal);
  const lines = mention.text.split(LINE_END);
  const isTarget = ({ path, at }: Place): boolean =>
    definitions.some((definition) => definition.path === path && definition.at.line === at.line);
  const isDeadEnd = ({ path, at }: Place): boolean =>
    path === mention.path ? IMPORT.test(lines[at.line] ?? "") : mayBeCopy(path, definitions, server.placement.scope);
  let meaning: Meaning = "unknown";
  for (const position of mention.positions) {
    const places = await placesOf(server, "definition", { textDocument: { uri }, position }, signal);
    if (places.some(isTarget)) return position;
    if (places.some(isDeadEnd)) return "unknown";
    if (places.length > 0) meaning = "other";
  }
  return meaning;
}

/** Built or installed from the definition's source, for all that can be told. */
function mayBeCopy(path: string, definitions: Place[], scope: string): boolean {
  if (!path.split(sep).some((part) => INSTALLED.includes(part))) return isBuilt(path, scope);
  const stem = (file: string): string | undefined => basename(file).split(".")[0];
  return definitions.some((definition) => stem(definition.path) === stem(path));
}

function isBuilt(path: string, scope: string): boolean {
  if (!path.startsWith(scope)) return false;
  const parts = path.slice(scope.length).split(sep);
  return /\.d\.[cm]?ts$/.test(path) || parts.some((part, at) => isBuiltFolder(part, parts[at - 1]));
}
