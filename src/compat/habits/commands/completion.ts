import type { AutocompleteProvider } from "@earendil-works/pi-tui";
import type { TypedCommands } from "./typed.ts";

/** Enter takes the menu's first row, so a name that works must not be completed to one that merely resembles it. */
export function completeHabits(base: AutocompleteProvider, load: () => Promise<TypedCommands>): AutocompleteProvider {
  return {
    triggerCharacters: base.triggerCharacters,
    async getSuggestions(lines, line, column, options) {
      const usual = await base.getSuggestions(lines, line, column, options);
      const prefix = line === 0 ? /^\/[\w:-]+$/.exec(lines[0]?.slice(0, column) ?? "")?.[0] : undefined;
      if (!prefix) return usual;
      const items = (await load()).suggest(prefix.slice(1), usual?.items ?? []);
      return items.length > 0 ? { items, prefix } : null;
    },
    applyCompletion: (...choice) => base.applyCompletion(...choice),
    shouldTriggerFileCompletion: (...place) => base.shouldTriggerFileCompletion?.(...place) ?? true,
  };
}
