// What a command is bound to lack. It is asked for before the command starts, so that nothing fails or runs twice.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../../kit/process/disk.ts";
import { judgeVariable } from "../policy/lending.ts";
import type { Outline, Situation } from "../policy/types.ts";
import type { Want } from "./asking.ts";
import { topOf } from "./plan/project.ts";
import { judgeLogin, type Login, npmLogins, PUBLIC_REGISTRY } from "./registries.ts";

const USES_REGISTRY =
  /^((npm|pnpm|yarn|bun)( -\S+( [^-\s]\S*)?)* (i|install|ci|add|update|up|upgrade|view|info|outdated|whoami|dlx|pack)|yarn( --\S+)*$|npx (-\S+ )*@)(?!\w)/;
const MANIFESTS = ["package.json", "package-lock.json", "pnpm-lock.yaml", "yarn.lock"];

export function variablesWant(names: string[]): Want {
  return {
    what: `it withholds ${names.join(", ")}`,
    judge: (situation) => names.flatMap((name) => judgeVariable(name, situation)),
  };
}

export function loginWant(login: Login, withheld: readonly string[]): Want {
  return {
    what: `it hides your token for ${login.registry}`,
    judge: (situation) => judgeLogin(login, withheld, situation),
  };
}

/** The withheld variables that a command line expands. */
export function expandedIn(command: string, withheld: readonly string[]): string[] {
  const expanded = new Set([...command.matchAll(/\$\{?(\w+)/g)].map(([, name]) => name));
  return withheld.filter((name) => expanded.has(name) && !command.includes(`${name}=`));
}

/** The logins of the private registries that these steps will fetch from. */
export function loginsFor({ steps }: Outline, withheld: readonly string[], situation: Situation): Want[] {
  if (!steps.some((step) => USES_REGISTRY.test(step))) return [];
  const logins = npmLogins(situation).filter(({ registry }) => registry !== PUBLIC_REGISTRY);
  if (logins.length === 0) return [];
  const folders = [...new Set([situation.caller.cwd, topOf(situation)])];
  const manifests = folders.flatMap((folder) => MANIFESTS.map((name) => join(folder, name)));
  const texts = [...steps, ...manifests.map((path) => attempt(() => readFileSync(path, "utf8")) ?? "")];
  const isNamed = (word: string): boolean => texts.some((text) => text.includes(word));
  const isUsed = ({ registry, scopes }: Login): boolean =>
    isNamed(`//${registry}`) || scopes.some((scope) => scope === "" || isNamed(`${scope}/`));
  return logins.filter(isUsed).map((login) => loginWant(login, withheld));
}
