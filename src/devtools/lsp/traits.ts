// How servers differ in ways that the protocol does not tell.
import { basename } from "node:path";
import type { Route } from "./routes.ts";

export interface Traits {
  /** Its answer to a request for diagnostics is whole, and waits for the project to load. */
  onlyPulls?: boolean;
  /** It counts as loading until it says that it is ready. */
  announcesReady?: boolean;
  /** Its work in the background has no bearing on diagnostics. */
  indexesAside?: boolean;
  /** It pushes nothing for a file that was clean and still is. */
  isSilentWhenClean?: boolean;
  /** It runs the compiler on the files on disk: how to start that, and what its progress token holds. */
  build?: { method: string; token: string; name: string };
  /** A file with this text marks a folder whose packages share one server. */
  workspace?: { file: string; holds: RegExp };
  /** It takes an open file from outside its root into account. Any other has to start again. */
  seesOutsideRoot?: boolean;
  /** It follows TypeScript's imports. */
  readsTypeScript?: boolean;
  /** Files that its sources include, and that it does not check by themselves. */
  included?: RegExp;
  /** Files with code in its language, which it does not read. */
  embeddedIn?: RegExp;
  /** A program without which it reports nothing, and the setting that may name it. */
  helper?: { program: string; setting: string; install: string };
  /** How to give it a folder for its own files. */
  state?: { flags?: string[]; variable?: string };
  /** Without one of its root markers, or this file, it guesses where the sources start. */
  guessesWithout?: string;
  /** What it never finds. */
  blindSpot?: string;
  /** Settings without which its checks are off. */
  settings?: Record<string, unknown>;
  /** Options for its start, which it asks for again as this section of the settings. */
  options?: { section: string; defaults: Record<string, unknown> };
}

const TYPESCRIPT: Traits = {
  onlyPulls: true,
  readsTypeScript: true,
  seesOutsideRoot: true,
  embeddedIn: /\.(vue|svelte|astro|mdx)$/,
};

const BY_PROGRAM: Record<string, Traits> = {
  "typescript-language-server": TYPESCRIPT,
  tsc: TYPESCRIPT,
  tsgo: TYPESCRIPT,
  biome: { state: { variable: "XDG_CACHE_HOME" } },
  svelteserver: { readsTypeScript: true },
  "pyright-langserver": { onlyPulls: true },
  "basedpyright-langserver": { onlyPulls: true },
  ty: { onlyPulls: true },
  ruff: { onlyPulls: true },
  clangd: { indexesAside: true, seesOutsideRoot: true, included: /\.(inc|inl|def|[it]pp|tcc)$/i },
  gopls: { workspace: { file: "go.work", holds: /^use\b/m } },
  "rust-analyzer": {
    announcesReady: true,
    // Filling its caches with every dependency only delays the first answer.
    options: { section: "rust-analyzer", defaults: { cachePriming: { enable: false } } },
    build: { method: "rust-analyzer/runFlycheck", token: "flycheck", name: "cargo check" },
    workspace: { file: "Cargo.toml", holds: /^\s*\[workspace[\].]/m },
  },
  jdtls: {
    announcesReady: true,
    workspace: { file: "pom.xml", holds: /<modules>/ },
    guessesWithout: ".classpath",
    state: { flags: ["-configuration", "-data"] },
  },
  dart: { isSilentWhenClean: true, state: { variable: "ANALYZER_STATE_LOCATION_OVERRIDE" } },
  "lua-language-server": { isSilentWhenClean: true, state: { flags: ["--logpath=", "--metapath="] } },
  "bash-language-server": {
    helper: { program: "shellcheck", setting: "bashIde.shellcheckPath", install: "apt or brew install shellcheck" },
  },
  "vscode-css-language-server": { onlyPulls: true },
  "vscode-html-language-server": { onlyPulls: true, blindSpot: "it checks scripts and styles, but not the markup" },
  "vscode-json-language-server": { onlyPulls: true, settings: { json: { validate: { enable: true } } } },
  "terraform-ls": { blindSpot: "it checks less than terraform validate does" },
  zls: { blindSpot: "it finds type errors only if it is set to build on save" },
};

/** By any word of the command, so that `rustup run stable rust-analyzer` in pi-lsp.json counts. */
export function traitsOf({ command }: Route): Traits {
  const program = command.map((word) => basename(word)).findLast((name) => Object.hasOwn(BY_PROGRAM, name));
  return BY_PROGRAM[program ?? ""] ?? {};
}
