// Reads SQL only far enough to tell the guard what it would do. The worker lets SQLite enforce a read.
import type { Effect } from "../../kit/effects.ts";

const TOKEN =
  /--[^\n]*|\/\*.*?(?:\*\/|$)|'[^']*(?:''[^']*)*'?|"[^"]*"?|`[^`]*`?|\[[^\]]*\]?|\?\d*|[\w$\u0080-\uffff]+|\S/gs;
const WRITING_WORDS = ["insert", "update", "delete"];
const LOOKUP_PRAGMA =
  /^(table_x?info|table_list|index_(x?info|list)|foreign_key_(list|check)|(integrity|quick)_check)$/;
const ACTING_PRAGMA = /^(optimize|wal_checkpoint|incremental_vacuum)$/;

/** Words, literals and signs, without comments. SQLite takes a byte order mark as a space. */
export function tokensOf(sql: string): string[] {
  const tokens = sql.match(TOKEN) ?? [];
  return tokens.map((token) => token.replace(/^\ufeff+/, "")).filter((token) => !/^(--|\/\*|$)/.test(token));
}

function statementsOf(sql: string): string[][] {
  const statements: string[][] = [[]];
  for (const token of tokensOf(sql)) {
    if (token === ";") statements.push([]);
    else statements.at(-1)?.push(token.startsWith("'") ? token : token.toLowerCase());
  }
  return statements.filter((tokens) => tokens.length > 0);
}

export function isReadOnly(sql: string): boolean {
  return statementsOf(sql).every(onlyReads);
}

function onlyReads([verb = "", ...rest]: string[]): boolean {
  if (verb === "with")
    return !rest.some((word, at) => WRITING_WORDS.includes(word) || (word === "replace" && rest[at + 1] === "into"));
  if (verb === "explain") return !rest.includes("pragma");
  if (verb !== "pragma") return verb === "select" || verb === "values";
  const [name = "", next] = rest[1] === "." ? rest.slice(2) : rest;
  return next === undefined ? !ACTING_PRAGMA.test(name) : next === "(" && LOOKUP_PRAGMA.test(name);
}

export function sqlEffects({ database, sql, create }: { database?: string; sql: string; create?: boolean }): Effect[] {
  const kind = isReadOnly(sql) && !create ? "read" : "write";
  const own: Effect[] = database ? [{ kind: "read", path: database }] : [];
  if (database && kind === "write") own.push({ kind, path: database, diff: sql });
  return [...own, ...statementsOf(sql).flatMap(otherFileEffects)];
}

/** ATTACH and VACUUM INTO name a file of their own. */
function otherFileEffects([verb, ...rest]: string[]): Effect[] {
  let target: string[];
  if (verb === "attach") target = rest.slice(rest[0] === "database" ? 1 : 0, rest.lastIndexOf("as"));
  else if (verb === "vacuum" && rest.includes("into")) target = rest.slice(rest.indexOf("into") + 1);
  else return [];
  const name = target.length === 1 ? /^'(.*)'$/s.exec(target[0] ?? "")?.[1]?.replaceAll("''", "'") : undefined;
  if (name === undefined || name.startsWith("file:"))
    return [{ kind: "unknown", what: `${verb.toUpperCase()} with a file name that is not a plain path` }];
  if (name === "" || name === ":memory:") return [];
  // SQLite gives `~` and `@` no meaning.
  const path = /^[~@]/.test(name) ? `./${name}` : name;
  return [
    { kind: "read", path },
    { kind: "write", path },
  ];
}
