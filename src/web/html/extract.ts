import { Readability } from "@mozilla/readability";
import { removeChrome } from "./clean.ts";
import type { DomElement } from "./dom.ts";
import type { Page } from "./parse.ts";
import { newScale, unlinked } from "./weigh.ts";

const DOCUMENTATION_GENERATOR =
  /sphinx|docutils|docusaurus|mkdocs|rustdoc|mdbook|vitepress|vuepress|antora|asciidoc|docbook|doxygen|javadoc|gitbook|starlight|mintlify|mediawiki|TechArticle|APIReference/i;
const DOCUMENTATION_URL =
  /\/\/(docs?|developers?|learn|wiki)\.|\/(docs?|documentation|reference|manual|api|wiki|man)(\/|$)/i;
const DISCUSSION_GENERATOR = /discourse|phpbb|vbulletin|xenforo|DiscussionForumPosting|QAPage/i;
const DISCUSSION_URL =
  /\/\/(forums?|discuss\w*|community)\.|\/(forums?|threads?|questions|discussions?|issues|comments|viewtopic|showthread|item)\b/i;
const PROMOTION = /^\s*(related|(read|see) (more|also|next)|also read|don.t miss|recommended|more:)/i;

/** Readability finds an article well, but discards listings, reference tables and all but one post of a thread. */
export function genreOf({ document, selfDescription, baseUrl }: Page): "article" | "documentation" | "discussion" {
  if (DISCUSSION_GENERATOR.test(selfDescription) || DISCUSSION_URL.test(baseUrl)) return "discussion";
  const isTechnical = document.body.querySelector("pre") || document.body.querySelectorAll("code").length >= 5;
  const saysSo = DOCUMENTATION_GENERATOR.test(selfDescription) || DOCUMENTATION_URL.test(baseUrl);
  return isTechnical || saysSo ? "documentation" : "article";
}

/** Takes the page's tree apart. */
export function findArticle({ document }: Page): { root: DomElement; title: string } | undefined {
  removeChrome(document.body, { keepComments: false });
  const options = { keepClasses: true, disableJSONLD: true, serializer: (node: unknown) => node as DomElement };
  const article = new Readability(document as never, options).parse();
  if (!article?.content) return undefined;
  removePromotions(article.content);
  return { root: article.content, title: article.title ?? "" };
}

/** The links to other stories that news sites put between paragraphs. */
function removePromotions(article: DomElement): void {
  const weigh = newScale();
  for (const block of article.querySelectorAll("p, h2, h3, h4")) {
    const { text, linked } = weigh(block);
    if (linked > text / 2 && PROMOTION.test(block.textContent)) block.remove();
  }
}

/** The smallest part of the page that holds nearly all of its content, less the furniture. */
export function findContainer(body: DomElement, keepComments: boolean): DomElement {
  removeChrome(body, { keepComments });
  const weigh = newScale();
  const holds = (part: DomElement, whole: DomElement, share: number): boolean =>
    unlinked(weigh(part)) > unlinked(weigh(whole)) * share && weigh(part).listings >= weigh(whole).listings * share;

  let root = body.querySelectorAll("main, [role=main]").findLast((main) => holds(main, body, 0.5)) ?? body;
  if (!keepComments) {
    const whole = root;
    root = root.querySelectorAll("article").find((article) => holds(article, whole, 0.8)) ?? root;
  }
  for (;;) {
    const outer = root;
    const inner = outer.children.find((child) => holds(child, outer, 0.9));
    if (!inner || !/^(div|main|article|form|center)$|-/.test(inner.localName)) return outer;
    // What lies beside it may be short and still matter: a title, an opening paragraph, a listing.
    const isContent = (part: DomElement): boolean => {
      const { prose, listings, tables } = weigh(part);
      return prose + listings + tables > 0 || /^(h[1-3]|p|ul|ol)$/.test(part.localName) || !!part.querySelector("h1");
    };
    if (outer.children.some((child) => child !== inner && isContent(child))) return outer;
    root = inner;
  }
}
