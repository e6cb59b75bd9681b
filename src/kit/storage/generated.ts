// Folders whose content a tool recreates, so that losing it loses nothing.
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { disk } from "../process/disk.ts";

const ALWAYS =
  /^(node_modules|bower_components|__pycache__|site-packages|CMakeFiles|\.(next|nuxt|svelte-kit|turbo|parcel-cache|angular|gradle|dart_tool|tox|nox|mypy_cache|pytest_cache|ruff_cache|pnpm-store|zig-cache))$/;
const PART_OF_ENVIRONMENT =
  /^(bin|scripts|lib|lib64|include|share|etc|man|pyvenv\.cfg|CACHEDIR\.TAG|\.gitignore|\.lock|\.DS_Store)$/i;

const JAVASCRIPT = /^(package\.json|deno\.jsonc?)$/;
/** These names are generated only beside the file that describes such a build. Elsewhere they may hold results. */
const BESIDE: Record<string, RegExp> = {
  dist: /^(package\.json|deno\.jsonc?|pyproject\.toml|setup\.py)$/,
  build: /^(package\.json|pyproject\.toml|setup\.py|CMakeLists\.txt|meson\.build|build\.gradle(\.kts)?|pubspec\.yaml)$/,
  target: /^(Cargo\.toml|pom\.xml|build\.sbt|project\.clj)$/,
  coverage: JAVASCRIPT,
  ".cache": JAVASCRIPT,
  ".output": JAVASCRIPT,
  bin: /\.(cs|fs|vb)proj$/,
  obj: /\.(cs|fs|vb)proj$/,
  vendor: /^(composer\.json|go\.mod|Gemfile)$/,
  Pods: /^Podfile$/,
  _build: /^(mix\.exs|dune-project|rebar\.config)$/,
  deps: /^mix\.exs$/,
  ".build": /^Package\.swift$/,
  ".terraform": /\.tf$/,
};

export function isGenerated(folder: string): "yes" | "if ignored" | "no" {
  const name = basename(folder);
  const holds = (file: string): boolean => existsSync(join(folder, file));
  if (ALWAYS.test(name)) return "yes";
  if (holds("pyvenv.cfg")) return isVirtualEnvironment(folder) ? "yes" : "no";
  if (holds("CACHEDIR.TAG")) return "yes";
  // `cmake .` builds among the sources.
  if (holds("CMakeCache.txt")) return holds("CMakeLists.txt") ? "no" : "if ignored";
  const manifest = Object.hasOwn(BESIDE, name) ? BESIDE[name] : undefined;
  return manifest && disk.list(dirname(folder)).some((sibling) => manifest.test(sibling)) ? "if ignored" : "no";
}

/** A Python environment and nothing else: `python -m venv .` makes one among the user's own files. */
export function isVirtualEnvironment(folder: string): boolean {
  return existsSync(join(folder, "pyvenv.cfg")) && disk.list(folder).every((name) => PART_OF_ENVIRONMENT.test(name));
}
