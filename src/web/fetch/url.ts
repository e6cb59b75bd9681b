/** A host typed without a scheme, as in a browser's address bar. */
export function withScheme(url: string): string {
  const typed = url.trim();
  if (/^(localhost|[\d.]{7,}|\[[\da-f:]+\])(:\d+)?([/?#]|$)/i.test(typed)) return `http://${typed}`;
  return /^[\w-]+(\.[\w-]+)+(:\d+)?([/?#]|$)/.test(typed) ? `https://${typed}` : typed;
}
