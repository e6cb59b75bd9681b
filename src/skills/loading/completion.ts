import { type AutocompleteProvider, fuzzyFilter } from "@earendil-works/pi-tui";
import { oneLine } from "../../kit/output/text.ts";
import type { Loader } from "./loader.ts";

const TOKEN = /(?<!\S)\/skill:[\w.-]*$/;

/** Completes `/skill:` anywhere. Pi opens the menu by itself only at the start of a prompt; elsewhere Tab does. */
export function completeSkills(base: AutocompleteProvider, load: () => Promise<Loader>): AutocompleteProvider {
  const tokenAt = (lines: string[], line: number, column: number): string | undefined =>
    TOKEN.exec(lines[line]?.slice(0, column) ?? "")?.[0];
  return {
    triggerCharacters: base.triggerCharacters,
    async getSuggestions(lines, line, column, options) {
      const prefix = tokenAt(lines, line, column);
      if (!prefix) return base.getSuggestions(lines, line, column, options);
      const skills = fuzzyFilter((await load()).catalogue.all(), prefix.slice("/skill:".length), ({ name }) => name);
      const items = skills.map(({ name, description }) => ({
        value: `/skill:${name}`,
        label: `skill:${name}`,
        description: oneLine(description),
      }));
      return items.length > 0 ? { items, prefix } : null;
    },
    applyCompletion(lines, line, column, item, prefix) {
      const token = item.value.startsWith("/skill:") && tokenAt(lines, line, column);
      if (!token) return base.applyCompletion(lines, line, column, item, prefix);
      const text = lines[line] ?? "";
      const before = `${text.slice(0, column - token.length)}${item.value} `;
      return { lines: lines.with(line, before + text.slice(column)), cursorLine: line, cursorCol: before.length };
    },
    shouldTriggerFileCompletion: (lines, line, column) =>
      tokenAt(lines, line, column) !== undefined || (base.shouldTriggerFileCompletion?.(lines, line, column) ?? true),
  };
}
