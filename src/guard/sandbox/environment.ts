// The variables of a sandboxed command.
import { delimiter } from "node:path";
import { isWithin } from "../../kit/storage/paths.ts";
import { DESK_VARIABLE } from "./git/protocol.ts";

const SECRET_NAME =
  /(^|_)(API_?KEY|KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?|AUTH)(_|$)|_PAT$|_authToken$|^PGPASSWORD$/i;
const PROXY_NAME = /^(https?|all|no|ftp|npm_config_(https_|no)?)_?proxy$/i;
const GIT_SETTING = /^GIT_CONFIG_KEY_\d+$/;

export type Variables = Record<string, string>;

export interface Environment {
  /** Pi's own, without those that are withheld. The programs that set the sandbox up get these too. */
  outer: NodeJS.ProcessEnv;
  /** Set only once inside: a caller's `LD_PRELOAD` must not reach the programs outside. */
  inner: Variables;
}

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name) && !GIT_SETTING.test(name);
}

export function sandboxEnvironment(added: NodeJS.ProcessEnv, withheld: readonly string[]): Environment {
  const isKept = (name: string): boolean => !PROXY_NAME.test(name) && !withheld.includes(name);
  const outer = Object.fromEntries(Object.entries(process.env).filter(([name]) => isKept(name)));
  const changed = Object.entries(added).flatMap(([name, value]) =>
    value === undefined || value === process.env[name] ? [] : [[name, value]],
  );
  return { outer, inner: Object.fromEntries(changed) };
}

/** `desk` is the proxy's address with the command's token. */
export function proxyVariables(proxy: string, desk: string): Variables {
  const proxies = { http_proxy: proxy, https_proxy: proxy, no_proxy: "localhost,127.0.0.1,::1,0.0.0.0" };
  const inBothCases = Object.entries(proxies).flatMap(([name, value]) => [
    [name, value],
    [name.toUpperCase(), value],
  ]);
  return { ...Object.fromEntries(inBothCases), NODE_USE_ENV_PROXY: "1", [DESK_VARIABLE]: desk };
}

/** `PATH` for what runs outside: never from the project, which sandboxed commands can write. */
export function trustedPath(project: string): string {
  const isOwn = (folder: string): boolean => isWithin(project, folder) && !/^\/(usr\/)?bin$/.test(folder);
  const folders = (process.env.PATH ?? "").split(delimiter);
  return folders.filter((folder) => folder.startsWith("/") && !isOwn(folder)).join(delimiter);
}
