// Which names the server answers to, and which pages may call it.
const LOOPBACK = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/;
const TAILNET = /^([a-z0-9-]+\.)+ts\.net(:\d+)?$/;

/** The origins of our own page for a request with this `Host`. Empty for a name that is not ours. */
export function originsFor(hostHeader: string | undefined, proxyOrigin: string | undefined): string[] {
  const host = hostHeader?.toLowerCase() ?? "";
  const secure = `https://${host.replace(/:443$/, "")}`;
  // Some proxies replace the Host header with the address that they forward to.
  if (LOOPBACK.test(host)) return [`http://${host}`, ...(proxyOrigin ? [proxyOrigin] : [])];
  return TAILNET.test(host) || secure === proxyOrigin ? [secure] : [];
}
