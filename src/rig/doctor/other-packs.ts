import { sep } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Finding } from "../../kit/owners/checks.ts";
import { findExtensions } from "../../kit/pi-internals/extension-runner.ts";
import { isWithin, packagePath } from "../../kit/storage/paths.ts";

/** By the name of the package's folder: what the rig does too. */
const PACKAGES = {
  "aili-pi": "the guard, child agents, compaction, research, previews, LSP, the workflow and the footer",
  "pi-quiver": "fetch, doc_to_md, session names and the header",
  "pi-better-skills": "skill loading",
  "pi-permission-modes": "the guard and its sandbox",
  "pi-web-access": "web_search and fetch",
  "pi-subagents": "child agents",
  "pi-lsp": "language servers",
  "pi-markdown-preview": "previews",
  "pi-cache-optimizer": "/cache",
  "pi-quota-status": "the quota display",
};

/** pi-x and pi-extensions are copied into an `extensions` folder piece by piece. */
const PIECES = {
  "the guard": "safe-mode permissions-core permissions-ui hub",
  "child agents": "subagent",
  "the panels": "panels",
  "the footer": "neo-bar branch-pr-widget git-diff-stats usage-widget docs-changes",
  "the screen": "pi-ui switch-thinking attension-core focus-mode",
  "the developer tools": "proc sqlite git flutter interactive-bash",
  research: "http read-url",
  "the everyday commands": "save renew prompt-stash notes export-dialogue auth-backup review-level",
  "the system prompt's changes": "no-reflection",
  "remote access": "tunnel pi-nvim gust",
};

function overlapOf(path: string): string | undefined {
  const folders = path.split(sep);
  const known = Object.entries(PACKAGES).find(([name]) => folders.includes(name));
  if (known) return `${known[0]} overlaps ${known[1]}`;
  const piece = folders[folders.lastIndexOf("extensions") + 1]?.replace(/\.[jt]s$/, "") ?? "";
  const [job] = Object.entries(PIECES).find(([, names]) => names.split(" ").includes(piece)) ?? [];
  return job && `${path} overlaps ${job}`;
}

export function checkOtherPacks(ctx: ExtensionContext): Finding {
  const paths = findExtensions(ctx)?.extensions.map(({ resolvedPath }) => resolvedPath);
  if (!paths) {
    return { status: "UNVERIFIED", evidence: "this Pi does not show what it loaded", remedy: "Look at: pi list" };
  }
  const overlaps = new Set(
    paths.filter((path) => !isWithin(packagePath(), path)).flatMap((path) => overlapOf(path) ?? []),
  );
  if (overlaps.size === 0) return { status: "PASS", evidence: "no pack that the rig replaces is loaded" };
  return {
    status: "WARN",
    evidence: [...overlaps].join("; "),
    remedy: "Bring their settings over with: pi-rig import. Then switch them off with: pi config",
  };
}
