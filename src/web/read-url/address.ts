import { createHash } from "node:crypto";
import { parseHttpUrl } from "../http/hops.ts";
import { withScheme } from "../url.ts";

export interface Address {
  /** What is requested. It keeps a trailing slash, which some servers need. */
  url: URL;
  /** The name of its folder in the cache: `<host>--<path>--<hash>`. */
  folder: string;
  strippedQuery?: string;
}

export function addressOf(typed: string, preserveQuery = false): Address {
  const url = parseHttpUrl(withScheme(typed));
  if (url.protocol !== "https:") throw new Error("read_url reads only https:// URLs. Use fetch for this one.");
  if (url.username || url.password) throw new Error("read_url takes no user name or password. Use fetch with headers.");
  const strippedQuery = (!preserveQuery && url.search) || undefined;
  url.hash = "";
  if (!preserveQuery) url.search = "";
  const path = url.pathname.replace(/(?<=[^/])\/+$/, "");
  const hash = createHash("sha256")
    .update(url.origin + path + url.search)
    .digest("hex")
    .slice(0, 12);
  const slug = (text: string): string =>
    text
      .toLowerCase()
      .match(/[a-z\d.]+/g)
      ?.join("-")
      .slice(0, 80) ?? "index";
  return { url, folder: `${slug(url.hostname)}--${slug(path)}--${hash}`, strippedQuery };
}
