import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import type { ExtensionAPI, Theme } from "@earendil-works/pi-coding-agent";
import { errorMessage, oneLine } from "../../kit/output/text.ts";
import type { Kit } from "../../kit/owners/kit.ts";
import { watchWorkTree } from "../git/watch.ts";

const NAMED_IN_SUMMARY = 8;
const KINDS = {
  new: { mark: "+", colour: "toolDiffAdded" },
  changed: { mark: "~", colour: "warning" },
  deleted: { mark: "-", colour: "toolDiffRemoved" },
} as const;

interface DocChange {
  kind: keyof typeof KINDS;
  /** Below `docs/`. */
  path: string;
}

export function showDocsPanel(pi: ExtensionAPI, kit: Kit, cwd: string): void {
  const { panels, lifetime } = kit;
  let changes: DocChange[] = [];
  let failure: string | undefined;
  const named = ({ kind, path }: DocChange, theme: Theme): string =>
    theme.fg(KINDS[kind].colour, KINDS[kind].mark) + theme.fg("muted", path);
  panels.add({
    id: "docs",
    label: "Docs",
    order: 30,
    summary(theme) {
      if (failure) return theme.fg("warning", failure);
      if (changes.length === 0) return undefined;
      const names = changes.slice(0, NAMED_IN_SUMMARY).map((change) => named(change, theme));
      return [`${changes.length} changed`, ...names, ...(changes.length > names.length ? ["…"] : [])].join("  ");
    },
    rows: (theme) => changes.map(({ kind, path }) => `${theme.fg(KINDS[kind].colour, kind.padEnd(7))}  docs/${path}`),
  });
  watchWorkTree(pi, kit, async () => {
    try {
      changes = await readChanges(cwd, lifetime.signal);
      failure = undefined;
    } catch (error) {
      changes = [];
      failure = oneLine(errorMessage(error));
    }
    panels.refresh();
  });
}

async function readChanges(cwd: string, signal: AbortSignal): Promise<DocChange[]> {
  if (!existsSync(join(cwd, "docs"))) return [];
  const repository = await (await import("../git/repository.ts")).Repository.open(cwd, signal);
  if (!repository) return [];
  const folder = `${repository.prefix}docs/`;
  return (await repository.changes(folder))
    .filter(({ path }) => basename(path) !== "index.md")
    .map(({ code, path }) => ({
      kind: code.includes("D") ? "deleted" : /[A?]/.test(code) ? "new" : "changed",
      path: oneLine(path.slice(folder.length)),
    }));
}
