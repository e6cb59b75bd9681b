// A package of the workspace that is imported through its built output shows its old types until it is built again.
import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { isRecord } from "../../kit/output/text.ts";
import { parseJsonObject } from "../../kit/settings/jsonc.ts";
import { isWithin } from "../../kit/storage/paths.ts";
import { ancestors, type Placement } from "./placement.ts";
import { scanSources } from "./sources.ts";

const IMPORTED_PACKAGE = /\b(?:from|import|require)\s*\(?\s*["']((?:@[\w.-]+\/)?\w[\w.-]*)/g;
const SOURCE = /(?<!\.d)\.[cm]?tsx?$/;
const OUTPUT = /\.(d\.[cm]?ts|[cm]?js|tsbuildinfo)$/;
const NOT_SHIPPED = /\.(test|spec|config|stories)\.\w+$|(^|[\\/])(tests?|__tests__)[\\/]/;
const MAX_PACKAGES = 50;

interface Linked {
  name: string;
  folder: string;
  isReadAsSource: boolean;
}

/** A doubt for each package whose sources are newer than the output that these texts are checked against. */
export async function staleBuilds(placement: Placement, texts: string[]): Promise<string[]> {
  const linked = linkedPackages(placement, texts);
  const doubts: string[] = [];
  for (const { name, folder, isReadAsSource } of linked.slice(0, MAX_PACKAGES)) {
    if (isReadAsSource || !(await isStale(folder))) continue;
    doubts.push(`${name} is read from its built output, which is older than its source. Build it, then check again`);
  }
  if (linked.length > MAX_PACKAGES) doubts.push(`only ${MAX_PACKAGES} linked packages were looked at for stale builds`);
  return doubts;
}

/** Those that the texts use, and those that these use in turn. */
function linkedPackages({ root, scope }: Placement, texts: string[]): Linked[] {
  const folders = ancestors(root, scope);
  const imported = texts.flatMap((text) => [...text.matchAll(IMPORTED_PACKAGE)].map(([, name = ""]) => name));
  const linked: Linked[] = [{ name: "", folder: root, isReadAsSource: true }];
  for (const user of linked) {
    if (linked.length > MAX_PACKAGES + 1) break;
    const { dependencies, devDependencies, peerDependencies } = readJson(join(user.folder, "package.json"));
    const isRoot = user.folder === root;
    const declared = [dependencies, peerDependencies, isRoot && devDependencies].filter(isRecord).flatMap(Object.keys);
    for (const name of new Set([...(isRoot ? imported : []), ...declared])) {
      const folder = linkedFolder(name, [user.folder, ...folders]);
      if (!folder || isWithin(folder, root) || linked.some((known) => known.folder === folder)) continue;
      const isPassedOn = !isRoot && user.isReadAsSource && readsSourceOf(name, folder, [user.folder]);
      linked.push({ name, folder, isReadAsSource: isPassedOn || readsSourceOf(name, folder, folders) });
    }
  }
  return linked.slice(1);
}

function linkedFolder(name: string, folders: string[]): string | undefined {
  const link = folders.map((folder) => join(folder, "node_modules", name)).find(existsSync);
  const folder = link && realpathSync(link);
  return folder && !folder.split(sep).includes("node_modules") ? folder : undefined;
}

/** A project reference or a `paths` entry leads the server to the source. */
function readsSourceOf(name: string, packageFolder: string, folders: string[]): boolean {
  return folders.some((folder, depth) =>
    readdirSync(folder)
      .filter((file) => /^tsconfig.*\.json$/.test(file))
      .some((file) => {
        const { references, compilerOptions } = readJson(join(folder, file));
        const options = isRecord(compilerOptions) ? compilerOptions : {};
        const mapped = isRecord(options.paths) ? targetsOf(name, options.paths) : [];
        if (mapped.some((path) => SOURCE.test(path) || /\bsrc\b/.test(path))) return true;
        // References are not inherited.
        if (depth > 0 || options.disableSourceOfProjectReferenceRedirect) return false;
        return stringsIn(references).some((path) => isWithin(packageFolder, resolve(folder, path)));
      }),
  );
}

/** A key with a star counts only for a scope, since `*` alone also leads to the project's own sources. */
function targetsOf(name: string, paths: Record<string, unknown>): string[] {
  return stringsIn(paths[name] ?? paths[name.replace(/\/.*/, "/*")]);
}

async function isStale(folder: string): Promise<boolean> {
  const { types, typings, exports, main } = readJson(join(folder, "package.json"));
  const entries = stringsIn([exports ?? types ?? typings ?? main]).filter((path) => OUTPUT.test(path));
  const outputFolders = entries.map((path) => dirname(resolve(folder, path)));
  if (outputFolders.length === 0) return false;
  const wants = (path: string): boolean => SOURCE.test(path) || OUTPUT.test(path);
  const { stamps } = await scanSources([folder], wants, { wantsBuilt: wants });
  const newest = (counts: (path: string) => boolean): number =>
    [...stamps].reduce((time, [path, stamp]) => (counts(path) ? Math.max(time, Number.parseFloat(stamp)) : time), 0);
  const isSource = (path: string): boolean => SOURCE.test(path) && !NOT_SHIPPED.test(path.slice(folder.length));
  const isOutput = (path: string): boolean =>
    path.endsWith(".tsbuildinfo") || (OUTPUT.test(path) && outputFolders.some((output) => isWithin(output, path)));
  return newest(isSource) > newest(isOutput);
}

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return Array.isArray(value) || isRecord(value) ? Object.values(value).flatMap(stringsIn) : [];
}

/** The server reports a file that is damaged; here it only says nothing. */
function readJson(path: string): Record<string, unknown> {
  try {
    return parseJsonObject(readFileSync(path, "utf8"));
  } catch {
    return {};
  }
}
