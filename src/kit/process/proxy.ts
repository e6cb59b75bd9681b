import { getProxyForUrl } from "proxy-from-env";

/** What `HTTP_PROXY`, `HTTPS_PROXY`, `ALL_PROXY` and `NO_PROXY` choose for this URL; empty for no proxy. */
export function proxySetting(url: URL): string {
  // For curl, `NO_PROXY=example.com` covers subdomains too; the library needs a leading dot for that.
  const exempt = (process.env.no_proxy || process.env.NO_PROXY || "").toLowerCase().split(/[\s,]+/);
  if (exempt.some((domain) => domain && url.hostname.endsWith(`.${domain}`))) return "";
  const setting = getProxyForUrl(url.href);
  // It also gives a bare `host:port` the target's scheme, but such a proxy speaks plain HTTP.
  const hadScheme = Object.values(process.env).includes(setting);
  return hadScheme ? setting : setting.replace(/^https:/, "http:");
}
