// The npm registries that the user has a login for.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../../kit/process/disk.ts";
import { judgeLoan, judgeVariable } from "../policy/lending.ts";
import { judgeConnection } from "../policy/network.ts";
import { rootOf } from "../policy/paths.ts";
import type { Objection, Situation } from "../policy/types.ts";

const LOGIN = /^\s*\/\/([^/\s]+)\/.*:(_authToken|_auth|_password)\s*=/;
const REGISTRY = /^\s*(?:(@[^:\s]+):)?registry\s*=\s*["']?https?:\/\/([^/\s"']+)/;
const VARIABLE = /\$\{(\w+)\??\}/g;
export const PUBLIC_REGISTRY = "registry.npmjs.org";

export interface Login {
  /** A host, with its port if it has one. */
  registry: string;
  /** Its token is in `~/.npmrc`, which the sandbox hides. */
  isHidden: boolean;
  /** The variables that its token is taken from. */
  variables: string[];
  /** The scopes that it serves. An empty one stands for all packages. */
  scopes: string[];
}

/** The registry that a line of `.npmrc` holds a login for. */
export function registryOf(line: string): string | undefined {
  return LOGIN.exec(line)?.[1]?.toLowerCase();
}

export function npmLogins(situation: Situation): Login[] {
  const { places } = situation;
  const folders = new Set([places.home, places.repository ?? places.project, rootOf(situation)]);
  const lines = [...folders].flatMap((folder) => linesOf(folder).map((text) => ({ text, folder })));
  const served = lines.flatMap(({ text }) => {
    const [, scope = "", host] = REGISTRY.exec(text) ?? [];
    return host ? [{ scope, registry: host.toLowerCase() }] : [];
  });
  const registries = new Set(lines.flatMap(({ text }) => registryOf(text) ?? []));
  return [...registries].map((registry) => {
    const own = lines.filter(({ text }) => registryOf(text) === registry);
    return {
      registry,
      isHidden: own.some(({ folder }) => folder === places.home),
      variables: own.flatMap(({ text }) => [...text.matchAll(VARIABLE)].map(([, name = ""]) => name)),
      scopes: served.filter((one) => one.registry === registry).map(({ scope }) => scope),
    };
  });
}

/** The token and the way to its host, so that one answer is enough. */
export function judgeLogin(login: Login, withheld: readonly string[], situation: Situation): Objection[] {
  const { registry, isHidden, variables } = login;
  const doing = `logs in to ${registry} with your token. Install scripts stay sandboxed, but can read it`;
  const needed = [
    ...(isHidden ? judgeLoan("registry", registry, doing, situation) : []),
    ...variables.filter((name) => withheld.includes(name)).flatMap((name) => judgeVariable(name, situation)),
  ];
  const url = URL.parse(`https://${registry}`);
  if (needed.length === 0 || !url) return needed;
  return [...needed, ...judgeConnection(url.hostname, Number(url.port || 443), undefined, situation)];
}

function linesOf(folder: string): string[] {
  return attempt(() => new TextDecoder().decode(readFileSync(join(folder, ".npmrc"))).split(/\r?\n/)) ?? [];
}
