import { type DomElement, HEADING, labelOf, names, squeeze, walk } from "./dom.ts";
import { newScale, unlinked, type Weight } from "./weigh.ts";

const NOTICE_CHARS = 400;
const CHROME_ROLES = names(
  "navigation banner contentinfo search dialog alertdialog menu menubar toolbar complementary",
);
const wordIn = (words: string): RegExp => new RegExp(`(^|[\\s-])(${words})([\\s-]|$)`);
/** Furniture, whatever it holds. */
const FURNITURE = wordIn(
  "breadcrumbs?|cookies?-(banner|consent|notice|bar)|consent|newsletter|feedback|share|sharing|social|advert\\w*|pagination|pager|skip-?(link|to|nav)|edit-(this-)?(page|link)|editsection|prev-next|noprint|sr-only|visually-?hidden|screen-reader-text",
);
/** Furniture when it is mostly links. */
const NAVIGATION = wordIn(
  "(side|top|sub|main)?-?nav(bar|igation|header|footer)?|menu|\\w*sidebar\\w*|toc|table-of-contents|on-this-page|related|footer|header|toolbar|tags|dropdown",
);
const BARS = /(^|\s)(((site|page|global|main)-)?footer|nav-?(bar|header|footer))(\s|$)/;
const COMMENTS = /(^|\s)(comments|comments?-(area|section|list|respond)|disqus-thread|respond)(\s|$)/;

/** Removes what a reader of the page would not see or read, and writes formulas as TeX. */
export function removeUnread(body: DomElement): void {
  const weigh = newScale();
  const total = weigh(body).text;
  walk(body, (element) => {
    const { localName } = element;
    if (localName === "pre") return false;
    if (localName === "math") {
      const tex = element.querySelector("annotation[encoding*=tex]")?.textContent ?? element.getAttribute("alttext");
      const formula = body.ownerDocument.createElement("math");
      formula.textContent = tex ? `$${squeeze(tex)}$` : squeeze(element.textContent);
      element.replaceWith(formula);
      return false;
    }
    const { text, listings } = weigh(element);
    const isUnread =
      (localName === "noscript" && text < NOTICE_CHARS) ||
      (localName === "button" && listings === 0 && !isDisclosure(element)) ||
      (localName === "a" && isPermalink(element)) ||
      // Closed tabs, formulas for screen readers and bodies that a script reveals are content.
      (isHidden(element) && listings === 0 && text <= total / 2 && !element.querySelector("math"));
    if (isUnread) element.remove();
    return !isUnread;
  });
}

function isHidden(element: DomElement): boolean {
  if (element.getAttribute("role") === "tabpanel" || element.getAttribute("hidden") === "until-found") return false;
  return (
    element.hasAttribute("hidden") ||
    element.getAttribute("aria-hidden") === "true" ||
    /display:\s*none|visibility:\s*hidden/i.test(element.getAttribute("style") ?? "")
  );
}

/** A button that titles a tab or a folded section. */
function isDisclosure(button: DomElement): boolean {
  const { parentElement } = button;
  if (button.getAttribute("role") === "tab" || button.querySelector("h2, h3, h4")) return true;
  return (
    HEADING.test(parentElement?.localName ?? "") && parentElement?.textContent.trim() === button.textContent.trim()
  );
}

function isPermalink(link: DomElement): boolean {
  if (!link.getAttribute("href")?.includes("#") || link.querySelector("img")) return false;
  return /^([#¶§🔗⚓\s\u200b]*|permalink|link to this (heading|section).*)$/iu.test(link.textContent);
}

/** Removes navigation and other furniture. A part with a listing, or with most of the text, always stays. */
export function removeChrome(root: DomElement, { keepComments }: { keepComments: boolean }): void {
  const weigh = newScale();
  const total = unlinked(weigh(root));
  walk(root, (element) => {
    const weight = weigh(element);
    if (HEADING.test(element.localName) || ["pre", "code", "p", "tr", "dt"].includes(element.localName)) return false;
    if (unlinked(weight) > total / 2) return true;
    const isComments = !keepComments && COMMENTS.test(labelOf(element)) && !isTitledSection(element);
    const goes = isComments || (weight.listings === 0 && isChrome(element, weight) && !holdsTitle(element, weight));
    if (goes) element.remove();
    return !goes;
  });
}

function isChrome(element: DomElement, weight: Weight): boolean {
  const { localName } = element;
  const isLinks = weight.linked > weight.text / 2;
  if (["nav", "dialog"].includes(localName) || CHROME_ROLES.has(element.getAttribute("role") ?? "")) return true;
  if (
    ["footer", "header", "aside"].includes(localName) &&
    !element.closest("main, article, section, blockquote, [role=main]")
  ) {
    return localName === "footer" || isLinks || weight.prose === 0;
  }
  if (isTitledSection(element)) return false;
  const label = labelOf(element);
  // The entry for a function called `share` is not a share button.
  if (FURNITURE.test(label) && !isLinks && element.querySelector("code")) return false;
  if (BARS.test(label) || (FURNITURE.test(label) && weight.prose < NOTICE_CHARS && weight.tables === 0)) return true;
  return isLinks && (localName === "footer" || NAVIGATION.test(label)) && !isHeadingWrapper(element);
}

/** Generators name a section after its heading, so its id says nothing about its purpose. */
function isTitledSection(element: DomElement): boolean {
  return element.localName === "section" ? !element.hasAttribute("class") : /^sect(ion|\d)\b/.test(labelOf(element));
}

function isHeadingWrapper(element: DomElement): boolean {
  return element.querySelector("h2, h3, h4, h5, h6")?.textContent.trim() === element.textContent.trim();
}

function holdsTitle(element: DomElement, weight: Weight): boolean {
  return element.localName !== "nav" && weight.linked < weight.text / 2 && element.querySelector("h1") !== null;
}
