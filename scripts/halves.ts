// The rig as two bundles: what a start runs, and the rest. V8 pays for every function of a script as it loads it, called
// or not. Each module is in one of the two, and the other reaches it through a table of modules by path.
import { relative, resolve } from "node:path";
import { type BuildOptions, build, type OutputFile, type Plugin } from "esbuild";

const ENTRY = "src/index.ts";
/** Behind `await import()`, but loaded before the first request of most starts. */
const NEEDED_AT_START = new Set<string>([
  "src/compat/instructions/instructions.ts",
  "src/compat/set-up/set-up.ts",
  "src/screen/docs/panel.ts",
  "src/screen/footer/footer.ts",
]);

/** Whether an import belongs to the other half. */
type Test = (path: string, isDynamic: boolean) => boolean;

export async function buildHalves(options: BuildOptions, root: string): Promise<OutputFile[]> {
  const isLate: Test = (path, isDynamic) => isDynamic && !NEEDED_AT_START.has(path);
  const buildHalf = async (name: string, contents: string, other: string, isOthers: Test) => {
    const borrowed = new Set<string>();
    const plugins = [borrowFrom(other, isOthers, borrowed, root)];
    const stdin = { contents, resolveDir: root };
    const { outputFiles, metafile } = await build({
      ...options,
      stdin,
      plugins,
      entryNames: name,
      metafile: true,
      write: false,
    });
    return { outputFiles, borrowed, modules: new Set(Object.keys(metafile.inputs)) };
  };
  const entry = `export { default } from "./${ENTRY}";`;
  // A first pass finds what belongs to the start.
  const { modules: early, borrowed: late } = await buildHalf("rig", entry, "rest", isLate);
  const rest = await buildHalf("rest-of-rig", tableOf(late.difference(early)), "start", (path) => early.has(path));
  const start = await buildHalf("rig", entry + tableOf(rest.borrowed), "rest", (path) => !early.has(path));
  return [...rest.outputFiles, ...start.outputFiles];
}

function tableOf(paths: Set<string>): string {
  const rows = [...paths].sort().map((path) => `"${path}": () => require("./${path}")`);
  return `export const modules = { ${rows.join(",")} };`;
}

/** pi-rig.ts answers the names that this gives to the other half's modules. */
function borrowFrom(half: string, isOthers: Test, borrowed: Set<string>, root: string): Plugin {
  return {
    name: "halves",
    setup({ onResolve }) {
      onResolve({ filter: /^\..*\.ts$/ }, ({ path: written, resolveDir, kind }) => {
        const path = relative(root, resolve(resolveDir, written)).replaceAll("\\", "/");
        if (!isOthers(path, kind === "dynamic-import")) return undefined;
        borrowed.add(path);
        return { path: `pi-rig:${half}:${path}`, external: true };
      });
    },
  };
}
