import { codeBlock, codeSpan, pipeTable } from "../../kit/output/markdown.ts";
import { BLOCKS, childNodes, type DomElement, type DomNode, HEADING, isElement, squeeze } from "./dom.ts";
import { renderInline, targetOf } from "./inline.ts";
import { dataRows, layOut } from "./tables.ts";

interface Context {
  baseUrl: string;
  /** Inside a table cell, where nothing may need a line of its own. It gathers the cell's long listings. */
  cellListings?: string[];
  blockHolders: Map<DomElement, boolean>;
}

export function renderMarkdown(root: DomElement, baseUrl: string): string {
  return renderChildren(root, { baseUrl, blockHolders: new Map() }).join("\n\n");
}

/** Custom elements, links and spans may hold blocks too. */
function isBlock(element: DomElement, context: Context): boolean {
  if (BLOCKS.has(element.localName.toLowerCase())) return true;
  const holds = context.blockHolders.get(element) ?? element.children.some((child) => isBlock(child, context));
  context.blockHolders.set(element, holds);
  return holds;
}

function renderChildren(parent: DomElement, context: Context): string[] {
  const blocks: string[] = [];
  let run: DomNode[] = [];
  const endRun = (): void => {
    const lines = renderInline(run, context.baseUrl).split("\n").map(squeeze);
    const paragraph = (context.cellListings ? lines : lines.map(escapeLineStart)).join("\n").trim();
    if (paragraph) blocks.push(paragraph.replace(/\n{3,}/g, "\n\n"));
    run = [];
  };
  for (const node of childNodes(parent)) {
    if (isElement(node) && isBlock(node, context)) {
      endRun();
      for (const block of renderBlock(node, context)) if (block) blocks.push(block);
    } else run.push(node);
  }
  endRun();
  return blocks;
}

function escapeLineStart(line: string): string {
  return line.replace(/^(?=#{1,6} |>|~~~|[-=]+$)/, "\\");
}

function renderBlock(element: DomElement, context: Context): string[] {
  const name = element.localName.toLowerCase();
  if (HEADING.test(name)) return renderHeading(element, Number(name[1]), context);
  if (name === "pre" && !element.querySelector("pre")) return [renderListing(element, context)];
  if (name === "ul" || name === "ol" || name === "menu") return [renderList(element, context)];
  if (name === "table") return renderTable(element, context);
  if (name === "hr") return context.cellListings ? [] : ["---"];
  const blocks = renderChildren(element, context);
  const [first, ...rest] = blocks;
  if (first === undefined) return [];
  if (name === "blockquote") return [blocks.join("\n\n").replace(/^/gm, "> ").replace(/^> $/gm, ">")];
  if (name === "li") return [listItem("- ", blocks)];
  if (name === "dt" && !/[*`\n]|^#/.test(first)) return [`**${first}**`, ...rest];
  const target = name === "a" ? targetOf(element.getAttribute("href"), context.baseUrl) : undefined;
  return target ? linkBlocks(blocks, target) : blocks;
}

/** A link around blocks moves onto its heading, or else onto its first line of text. */
function linkBlocks(blocks: string[], target: string): string[] {
  const isPlain = (block: string): boolean => !block.includes("\n") && !block.includes("](");
  const carrier = blocks.find((block) => block.startsWith("#") && isPlain(block)) ?? blocks.find(isPlain);
  if (!carrier) return [...blocks, `[link](${target})`];
  const linked = carrier.replace(/^(#+ |- )?(.*)/, (_all, mark = "", text) => `${mark}[${text}](${target})`);
  return blocks.with(blocks.indexOf(carrier), linked);
}

function renderHeading(heading: DomElement, level: number, context: Context): string[] {
  // A heading often links to itself.
  for (const link of heading.querySelectorAll("a[href^='#']")) link.setAttribute("href", "");
  const text = squeeze(renderInline(childNodes(heading), context.baseUrl, " ** "));
  return text ? [context.cellListings ? `**${text}**` : `${"#".repeat(level)} ${text}`] : [];
}

function renderListing(pre: DomElement, { cellListings }: Context): string {
  const code = pre.textContent;
  if (!code.trim()) return "";
  const block = codeBlock(code, pre.getAttribute("data-lang") ?? "");
  if (!cellListings) return block;
  // A cell cannot keep indentation, so a listing of several lines is also given whole after the table.
  if (code.includes("\n")) cellListings.push(block);
  return codeSpan(squeeze(code));
}

function listItem(marker: string, blocks: string[]): string {
  const joined = blocks.map((block, index) => (index === 0 ? "" : /^(-|1\.) /.test(block) ? "\n" : "\n\n") + block);
  return marker + joined.join("").replace(/\n(?=.)/g, `\n${" ".repeat(marker.length)}`);
}

function renderList(list: DomElement, context: Context): string {
  const hasLooseText = [...childNodes(list)].some((node) => !isElement(node) && node.textContent.trim());
  if (hasLooseText) return renderChildren(list, context).join("\n");
  let number = Number.parseInt(list.getAttribute("start") ?? "1", 10) || 0;
  const items = list.children.map((child) => {
    if (child.localName !== "li") {
      const isSublist = child.localName === "ul" || child.localName === "ol";
      const text = isBlock(child, context)
        ? renderBlock(child, context).join("\n")
        : renderInline([child], context.baseUrl);
      return isSublist ? text.replace(/^(?=.)/gm, "   ") : text.trim();
    }
    const marker = list.localName === "ol" ? `${number++}. ` : "- ";
    const blocks = renderChildren(child, context);
    return blocks.length > 0 ? listItem(marker, blocks) : "";
  });
  return items.filter(Boolean).join("\n");
}

function renderTable(table: DomElement, context: Context): string[] {
  const rows = dataRows(table);
  if (!rows) return renderChildren(table, context);
  const cellListings = context.cellListings ?? [];
  const grid = layOut(rows, (cell) => renderChildren(cell, { ...context, cellListings }).join("\n")).filter(
    (row) => row.length > 0,
  );
  const outside = table.children.filter(({ localName }) => !/^(tr|td|th|thead|tbody|tfoot|form)$/.test(localName));
  const captions = outside.flatMap((caption) => renderChildren(caption, context));
  if (context.cellListings) return [...captions, ...grid.map((row) => row.join("; "))];
  return [...captions, grid.length > 0 ? pipeTable(grid) : "", ...cellListings];
}
