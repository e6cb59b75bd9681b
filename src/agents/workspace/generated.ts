// Which generated folders a child is given, and which may go with its checkout.
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isVirtualEnvironment } from "../../kit/storage/generated.ts";

const CACHE = /^(__pycache__|\.(pytest|mypy|ruff)_cache)$/;

/** Installed packages, or a Python virtual environment. */
export function isDependencyFolder(path: string): boolean {
  if (basename(path) === "node_modules") return existsSync(join(dirname(path), "package.json"));
  return isVirtualEnvironment(path);
}

export function isCacheFolder(path: string): boolean {
  return CACHE.test(basename(path));
}
