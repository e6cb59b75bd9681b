import { DomUtils, parseDocument } from "htmlparser2";
import { type Hit, type Provider, rejection, withSites } from "./provider.ts";

type Element = ReturnType<typeof DomUtils.findAll>[number];
type Nodes = Element["children"];

const hasClass = ({ attribs }: Element, name: string): boolean => attribs.class?.split(/\s+/).includes(name) ?? false;
const byClass = (name: string, nodes: Nodes): Element[] => DomUtils.findAll((node) => hasClass(node, name), nodes);

/** The page for browsers without JavaScript. */
export const duckduckgo: Provider = {
  name: "DuckDuckGo",
  async *pages(query, { ask }, account) {
    // A word that starts with `!` would send the search to another site.
    const first = new URLSearchParams({ q: withSites(query).replace(/(?<=^|\s)!\S+/g, '"$&"') });
    if (query.recency) first.set("df", query.recency.charAt(0));
    const headers = { "content-type": "application/x-www-form-urlencoded" };
    for (let form: URLSearchParams | undefined = first; form; ) {
      const reply = await ask("html/", { headers, body: form.toString() });
      const page: Nodes = parseDocument(reply.text).children;
      if (reply.status === 202 || DomUtils.getElementById("challenge-form", page)) {
        throw new Error("blocked the search with a bot challenge. Try again later, or set up another provider.");
      }
      const hits = byClass("result", page).flatMap(hitOf);
      const saysNone = ["no-results", "result--no-result"].some((name) => byClass(name, page).length > 0);
      if (reply.status !== 200) throw rejection(reply, account);
      if (hits.length === 0 && !saysNone) {
        throw new Error("sent a page with no result list, so it probably blocked the search. Try again later.");
      }
      yield hits;
      form = nextPageForm(page);
    }
  },
};

function hitOf(result: Element): Hit[] {
  const [link] = byClass("result__a", result.children);
  const href = URL.parse(link?.attribs.href ?? "", "https://duckduckgo.com");
  if (!link || !href || hasClass(result, "result--ad") || hasClass(result, "result--no-result")) return [];
  const url = (href.pathname === "/l/" && href.searchParams.get("uddg")) || href.href;
  const snippet = DomUtils.textContent(byClass("result__snippet", result.children));
  return [{ title: DomUtils.textContent(link), url, snippet }];
}

/** A later page is served only with the token in this form. */
function nextPageForm(page: Nodes): URLSearchParams | undefined {
  const inputs = DomUtils.getElementsByTagName("form", page)
    .map((form) => DomUtils.getElementsByTagName("input", form).map(({ attribs }) => attribs))
    .find((fields) => fields.some(({ type, value }) => type === "submit" && value?.startsWith("Next")));
  return (
    inputs &&
    new URLSearchParams(inputs.flatMap(({ name, value = "" }): [string, string][] => (name ? [[name, value]] : [])))
  );
}
