const SECRET_NAME = /(^|_)(API_?KEY|KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?|AUTH)(_|$)|_authToken$|^PGPASSWORD$/i;
const PROXY_NAME = /^(https?|all|no|ftp|npm_config_(https_|no)?)_?proxy$/i;
const GIT_SETTING = /^GIT_CONFIG_KEY_\d+$/;

export interface Environment {
  /** For the programs that set the sandbox up. */
  outer: NodeJS.ProcessEnv;
  /** bwrap's arguments for the rest. A caller's `LD_PRELOAD` must not reach the programs outside. */
  args: string[];
}

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name) && !GIT_SETTING.test(name);
}

export function sandboxEnvironment(added: NodeJS.ProcessEnv, keep: string[], proxyPort: number): Environment {
  const isWithheld = (name: string): boolean => PROXY_NAME.test(name) || (isSecretName(name) && !keep.includes(name));
  const proxy = `http://127.0.0.1:${proxyPort}`;
  const proxies = { http_proxy: proxy, https_proxy: proxy, no_proxy: "localhost,127.0.0.1,::1,0.0.0.0" };
  const outer = Object.fromEntries([
    ...Object.entries(process.env).filter(([name]) => !isWithheld(name)),
    ...Object.entries(proxies).flatMap(([name, value]) => [
      [name, value],
      [name.toUpperCase(), value],
    ]),
    ["NODE_USE_ENV_PROXY", "1"],
  ]);
  const args = Object.entries(added).flatMap(([name, value]) =>
    value === undefined || value === process.env[name] ? [] : ["--setenv", name, value],
  );
  return { outer, args };
}
