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

/** A doubt for each package whose sources are newer than the output that these texts are checked against. */
export async function staleBuilds({ root, scope }: Placement, texts: string[]): Promise<string[]> {
  const folders = ancestors(root, scope);
  const { dependencies, devDependencies, peerDependencies } = readJson(join(root, "package.json"));
  const declared = [dependencies, devDependencies, peerDependencies].filter(isRecord).flatMap(Object.keys);
  const imported = texts.flatMap((text) => [...text.matchAll(IMPORTED_PACKAGE)].map(([, name = ""]) => name));
  const linked = [...new Set([...imported, ...declared])].flatMap((name) => {
    const link = folders.map((folder) => join(folder, "node_modules", name)).find(existsSync);
    const folder = link && realpathSync(link);
    return folder && !folder.split(sep).includes("node_modules") ? [{ name, folder }] : [];
  });
  const doubts: string[] = [];
  for (const { name, folder } of linked.slice(0, MAX_PACKAGES)) {
    if (isWithin(folder, root) || readsSourceOf(name, folder, folders) || !(await isStale(folder))) continue;
    doubts.push(`${name} is read from its built output, which is older than its source. Build it, then check again`);
  }
  if (linked.length > MAX_PACKAGES) doubts.push(`only ${MAX_PACKAGES} linked packages were looked at for stale builds`);
  return doubts;
}

/** A project reference or a `paths` entry leads the server to the source. */
function readsSourceOf(name: string, packageFolder: string, folders: string[]): boolean {
  return folders.some((folder, depth) =>
    readdirSync(folder)
      .filter((file) => /^tsconfig.*\.json$/.test(file))
      .some((file) => {
        const { references, compilerOptions } = readJson(join(folder, file));
        const options = isRecord(compilerOptions) ? compilerOptions : {};
        const mapped = isRecord(options.paths) ? stringsIn(options.paths[name]) : [];
        if (mapped.some((path) => SOURCE.test(path) || /\bsrc\b/.test(path))) return true;
        // References are not inherited.
        if (depth > 0 || options.disableSourceOfProjectReferenceRedirect) return false;
        return stringsIn(references).some((path) => isWithin(packageFolder, resolve(folder, path)));
      }),
  );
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
