// The real packages that steps use. They are downloaded at the first run, and later runs need no network.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

/** Installed for the user, on the PATH. */
const MANAGERS = ["pnpm@12.31.0", "yarn@1.22.22"];
/** Served by the registry's stand-in, with all that they depend on. */
const SERVED = ["create-vite@9.4.1", "vite@8.4.6", "typescript@7.0.2", "husky@9.1.7"];

const userCache = process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache");
/** Outside temp, so the homes are made here too. */
export const CACHE = join(process.env.PI_RIG_CACHE ?? join(userCache, "pi-rig"), "toolchains");

const versions = createHash("sha256").update([...MANAGERS, ...SERVED].join());
const DOWNLOADS = join(CACHE, `downloads-${versions.digest("hex").slice(0, 8)}`);
export const MANAGERS_FOLDER = join(DOWNLOADS, "managers/node_modules/.bin");

export interface Manifest {
  name: string;
  version: string;
}

export interface NpmPackage {
  manifest: Manifest;
  tarball(): Buffer;
}

function npm(folder: string, args: string[]): void {
  mkdirSync(folder, { recursive: true });
  const quietly = ["--prefix", folder, "--no-audit", "--no-fund", "--loglevel=error"];
  execFileSync("npm", [...args, ...quietly], { cwd: folder, stdio: ["ignore", "ignore", "inherit"] });
}

function installedIn(folder: string): Manifest[] {
  const read = (path: string) => JSON.parse(readFileSync(join(folder, path), "utf8"));
  const routes = Object.keys(read("node_modules/.package-lock.json").packages);
  return routes.map((route) => read(join(route, "package.json")));
}

export function download(): void {
  if (existsSync(DOWNLOADS)) return;
  console.error(`Downloading ${[...MANAGERS, ...SERVED].join(", ")} to ${DOWNLOADS}`);
  // An interrupted download must not pass for a whole one.
  const draft = `${DOWNLOADS}.draft`;
  rmSync(draft, { recursive: true, force: true });
  npm(join(draft, "managers"), ["install", ...MANAGERS]);
  const served = join(draft, "served");
  npm(served, ["install", "--ignore-scripts", ...SERVED]);
  npm(served, ["pack", ...installedIn(served).map(({ name, version }) => `${name}@${version}`)]);
  renameSync(draft, DOWNLOADS);
}

export function downloadedPackages(): NpmPackage[] {
  const served = join(DOWNLOADS, "served");
  if (!existsSync(served)) return [];
  return installedIn(served).map((manifest) => {
    const file = `${manifest.name.replace("@", "").replace("/", "-")}-${manifest.version}.tgz`;
    return { manifest, tarball: () => readFileSync(join(served, file)) };
  });
}
