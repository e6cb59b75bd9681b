// Pi has no API for the entries on screen. Delete this when an extension can list and expand them.
import { AssistantMessageComponent, UserMessageComponent } from "@earendil-works/pi-coding-agent";
import { type Component, Container, type TUI } from "@earendil-works/pi-tui";

export interface ShownEntry {
  component: Component;
  /** Its first row in the scrolled document. */
  top: number;
  height: number;
}

/** Pi's first component holds the header, the loaded resources and the conversation. */
function findParts({ children: [document] }: TUI): { document: Container; chat: Container } | undefined {
  if (!(document instanceof Container) || document.children.length !== 3) return undefined;
  const chat = document.children.at(-1);
  return chat instanceof Container ? { document, chat } : undefined;
}

export function canReadTranscript(tui: TUI): boolean {
  return findParts(tui) !== undefined;
}

/** The messages and tool calls that take up rows; not Pi's notices and spacers. */
export function shownEntries(tui: TUI): ShownEntry[] {
  const parts = findParts(tui);
  if (!parts) return [];
  // A scrollbar can take a column.
  const width: number = Reflect.get(parts.document, "childLines")?.width ?? tui.terminal.columns;
  let top = parts.document.render(width).length - parts.chat.render(width).length;
  return parts.chat.children.flatMap((component) => {
    const entry = { component, top, height: component.render(width).length };
    top += entry.height;
    const isMessage = component instanceof UserMessageComponent || component instanceof AssistantMessageComponent;
    return entry.height > 0 && (isMessage || "setExpanded" in component) ? entry : [];
  });
}

export function isExpandable(component: Component): component is Component & { setExpanded(expanded: boolean): void } {
  return typeof Reflect.get(component, "setExpanded") === "function";
}

export function toggleExpanded(component: Component): void {
  const isExpanded = Reflect.get(component, "expanded") ?? Reflect.get(component, "_expanded");
  if (isExpandable(component)) component.setExpanded(!isExpanded);
}
