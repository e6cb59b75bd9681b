// Which servers a file gets, in which folder, and from which program.
import { existsSync, readFileSync } from "node:fs";
import { delimiter, dirname, extname, join, resolve } from "node:path";
import { findProgram } from "../../kit/process/processes.ts";
import { isWithin } from "../../kit/storage/paths.ts";
import type { Route } from "./routes.ts";
import { traitsOf } from "./traits.ts";

export interface Placement {
  route: Route;
  root: string;
  /** The repository or working folder around the root, where the packages that it uses and that use it are. */
  scope: string;
  /** The command line, with a full path for a program of the project's own; undefined if it is not installed. */
  argv: string[] | undefined;
  /** The interpreter of the nearest virtual environment. */
  python: string | undefined;
}

export interface Wish {
  cwd: string;
  root?: string;
  server?: string;
}

export function handles(route: Route, file: string): boolean {
  return route.extensions.includes(extname(file).toLowerCase());
}

/** The installed servers for a file, or if there is none, the one to install. */
export function placeFile(file: string, routes: readonly Route[], { cwd, root, server }: Wish): Placement[] {
  if (server && !routes.some(({ name }) => name === server))
    throw new Error(`There is no server "${server}". Use one of: ${routes.map(({ name }) => name).join(", ")}.`);
  const top = root ?? (isWithin(cwd, file) ? cwd : dirname(file));
  const placements = routes
    .filter((route) => handles(route, file) && (!server || route.name === server))
    .flatMap((route) => {
      const marked = workspaceOf(file, route, top) ?? nearest(dirname(file), route.rootMarkers, top);
      return route.needsMarker && !marked && !server ? [] : [place(route, root ?? marked ?? top, top)];
    });
  const installed = placements.filter(({ argv }) => argv);
  const chosen = installed.filter(
    ({ route: { group } }, at) => !group || installed.findIndex(({ route }) => route.group === group) === at,
  );
  // A linter alone must not make a file look checked.
  const missing = chosen.some(({ route }) => !route.needsMarker) ? [] : placements.filter(({ argv }) => !argv);
  return [...chosen, ...missing.slice(0, 1)];
}

export function place(route: Route, root: string, top: string): Placement {
  const folders = ancestors(root, top);
  const python = folders
    .flatMap((folder) => [".venv", "venv"].map((name) => join(folder, name, "bin", "python")))
    .find(existsSync);
  const localBins = [
    ...folders.map((folder) => join(folder, "node_modules", ".bin")),
    ...(python ? [dirname(python)] : []),
  ];
  const native =
    route.command[0] === "typescript-language-server" && !route.initialization && nativeTypeScript(folders);
  const [program = "", ...args] = native ? [native, "--lsp", "--stdio"] : route.command;
  const local = program.includes("/")
    ? [resolve(top, program)].find(existsSync)
    : findProgram(program, localBins.join(delimiter));
  const found = local ?? (findProgram(program, route.env?.PATH) && program);
  return { route, root, scope: folders.at(-1) ?? root, argv: found ? [found, ...args] : undefined, python };
}

export function missingServer({ route }: Placement): string {
  const remedy = route.install ? `Install it: ${route.install}` : "Install it, or correct its command in pi-lsp.json";
  return `${route.command[0]} is not installed. ${remedy}`;
}

/** From version 7, TypeScript has no tsserver and is a language server itself. */
function nativeTypeScript(folders: string[]): string | undefined {
  const installed = folders.map((folder) => join(folder, "node_modules", "typescript")).find(existsSync);
  const isNative = installed && !existsSync(join(installed, "lib", "tsserver.js"));
  return isNative ? join(installed, "bin", "tsc") : undefined;
}

function workspaceOf(file: string, route: Route, top: string): string | undefined {
  const { workspace } = traitsOf(route);
  if (!workspace || !route.rootMarkers.includes(workspace.file)) return undefined;
  return ancestors(dirname(file), top).find((folder) => {
    const marker = join(folder, workspace.file);
    return existsSync(marker) && workspace.holds.test(readFileSync(marker, "utf8"));
  });
}

function nearest(from: string, markers: readonly string[], top: string): string | undefined {
  return ancestors(from, top).find((folder) => markers.some((marker) => existsSync(join(folder, marker))));
}

/** From a folder upwards: to `top`, and on to the repository's root if `top` lies inside one. */
export function ancestors(from: string, top: string): string[] {
  const all = [from];
  for (let folder = from; folder !== dirname(folder); folder = dirname(folder)) all.push(dirname(folder));
  const repository = all.findIndex((folder) => isWithin(folder, top) && existsSync(join(folder, ".git")));
  return repository >= 0 ? all.slice(0, repository + 1) : all.filter((folder) => isWithin(top, folder));
}
