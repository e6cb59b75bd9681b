// Which folders a tool can make again.
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";

const CACHE = /^(__pycache__|\.(pytest|mypy|ruff)_cache)$/;

/** Installed packages, or a Python virtual environment. */
export function isDependencyFolder(path: string): boolean {
  if (basename(path) === "node_modules") return existsSync(join(dirname(path), "package.json"));
  return existsSync(join(path, "pyvenv.cfg"));
}

export function isCacheFolder(path: string): boolean {
  return CACHE.test(basename(path));
}
