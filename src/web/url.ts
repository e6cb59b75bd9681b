/** A host typed without a scheme, as in a browser's address bar. */
export function withScheme(url: string): string {
  const typed = url.trim();
  if (/^(localhost|[\d.]{7,}|\[[\da-f:]+\])(:\d+)?([/?#]|$)/i.test(typed)) return `http://${typed}`;
  return /^[\w-]+(\.[\w-]+)+(:\d+)?([/?#]|$)/.test(typed) ? `https://${typed}` : typed;
}

/** `path` below a base URL from the settings, which may end in a slash. */
export function below(base: string, path: string): string {
  return `${base.replace(/\/+$/, "")}/${path}`;
}

/** For the transcript: a URL as typed, less any user name and password. */
export function withoutUserInfo(url: string): string {
  return url.replace(/\/\/[^/]*@/, "//");
}

export function isInDomain(hostname: string, domain: string): boolean {
  return hostname === domain || hostname.endsWith(`.${domain}`);
}
