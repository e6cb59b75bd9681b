// Folders whose content a tool recreates, and which snapshots therefore leave out.
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { disk } from "../../kit/process/disk.ts";

const ALWAYS =
  /^(node_modules|bower_components|__pycache__|\.(next|nuxt|svelte-kit|turbo|parcel-cache|angular|gradle|dart_tool|tox|nox|mypy_cache|pytest_cache|ruff_cache|pnpm-store|zig-cache))$/;
/** A cache's own tag, a Python environment and CMake's build folder. */
const MARKERS = ["CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt"];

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
  if (ALWAYS.test(name) || MARKERS.some((marker) => existsSync(join(folder, marker)))) return "yes";
  const manifest = Object.hasOwn(BESIDE, name) ? BESIDE[name] : undefined;
  return manifest && disk.list(dirname(folder)).some((sibling) => manifest.test(sibling)) ? "if ignored" : "no";
}
