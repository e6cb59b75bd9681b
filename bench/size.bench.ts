// The package as npm would pack it, and the production dependencies installed for this platform.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { packagePath } from "../src/kit/storage/paths.ts";
import type { Benchmark } from "./measure.ts";

const benchmark: Benchmark = async () => {
  const output = (file: string, ...args: string[]): string =>
    execFileSync(file, args, { cwd: packagePath(), encoding: "utf8" });
  const lock: { packages: Record<string, { dev?: boolean; peer?: boolean }> } = JSON.parse(
    readFileSync(packagePath("package-lock.json"), "utf8"),
  );
  const dependencies = Object.entries(lock.packages)
    .filter(([path, { dev, peer }]) => path && !dev && !peer && existsSync(packagePath(path)))
    .map(([path]) => path);
  const [packed]: [{ files: { path: string }[] }] = JSON.parse(
    output("npm", "pack", "--dry-run", "--json", "--ignore-scripts"),
  );
  const usage = output("du", "-skc", ...dependencies, ...packed.files.map(({ path }) => path));
  const value = (Number(/(\d+)\s+\S+\s*$/.exec(usage)?.[1]) * 1024) / 1e6;
  return [
    { name: "Installed size on disk", value, unit: "MB", atMost: 100, detail: `${dependencies.length} packages` },
  ];
};

export default benchmark;
