// The files whose changes bear on a server's answers: those of its own package, and of the packages around it.
import { basename, join } from "node:path";
import { isWithin } from "../../kit/storage/paths.ts";
import { handles, type Placement } from "./placement.ts";
import type { Route } from "./routes.ts";
import { type Scan, scanSources } from "./sources.ts";
import { traitsOf } from "./traits.ts";

const TYPESCRIPT = /\.[cm]?[jt]sx?$/;
const DECLARATIONS = /\.d\.[cm]?ts$/;
const TYPESCRIPT_CONFIG = /^tsconfig.*\.json$/;

/** Whether opening the changed file is enough for the server to answer in the light of it. */
export function canFollow({ route, root }: Placement, path: string): boolean {
  if (isMarker(route, path) || !handles(route, path)) return false;
  return isWithin(root, path) || traitsOf(route).seesOutsideRoot === true;
}

/** A file that says how a project is put together. */
function isMarker(route: Route, path: string): boolean {
  const name = basename(path);
  return route.rootMarkers.includes(name) || (traitsOf(route).readsTypeScript === true && TYPESCRIPT_CONFIG.test(name));
}

export function scanProject({ route, root, scope }: Placement): Promise<Scan> {
  const { readsTypeScript = false, included } = traitsOf(route);
  const wants = (path: string): boolean =>
    handles(route, path) ||
    isMarker(route, path) ||
    (readsTypeScript && TYPESCRIPT.test(path)) ||
    included?.test(path) === true;
  // A package's own output is not among its inputs.
  const isOthersTypes = (path: string): boolean => DECLARATIONS.test(path) && !isWithin(join(root, "dist"), path);
  const wantsBuilt = readsTypeScript ? isOthersTypes : undefined;
  return scanSources([root, scope], wants, { skip: route.skipDirectories, wantsBuilt });
}
