// The files below a root that a command gets to.
import type { Files } from "../../../kit/process/disk.ts";
import type { Work } from "../../../kit/process/slices.ts";
import { type Certainty, weakest } from "./certainty.ts";
import type { Filter } from "./filter.ts";

export const MAX_ENTRIES = 200_000;
/** What programs install there is nobody's secret, and is most of a project's files. */
const INSTALLED = /^(node_modules|\.git|\.?venv|__pycache__)$/;

export interface Found {
  /** The way by which the command comes to it. */
  path: string;
  /** Its own name in its real folder, and where that leads if it is a link. */
  names: string[];
  certainty: Certainty;
}

export interface Walk {
  filter: Filter;
  maxDepth?: number;
  /** Whether a file is of interest. */
  wants(path: string): boolean;
  /** Whether a folder of installed files is too. */
  entersInstalled(path: string): boolean;
}

/** `root` is real. */
export function* walk(root: string, plan: Walk, files: Files): Work<{ found: Found[]; isWhole: boolean }> {
  const { filter, maxDepth = Infinity, wants, entersInstalled } = plan;
  const found: Found[] = [];
  if (files.kind(root) === "file" && wants(root)) found.push({ path: root, names: [root], certainty: "yes" });
  const folders = [{ path: root, real: root, depth: 1, certainty: "yes" as Certainty }];
  const linked = new Set([root]);
  let seen = 0;
  for (const folder of folders) {
    for (const entry of files.entries(folder.real)) {
      yield;
      if (++seen > MAX_ENTRIES) return { found, isWhole: false };
      const isLink = entry.kind === "link";
      const name = below(folder.real, entry.name);
      const real = isLink ? files.real(name) : name;
      const isFolder = isLink ? files.kind(real) === "folder" : entry.kind === "folder";
      const names = isLink ? [name, real] : [name];
      const isPassedOver = isFolder
        ? folder.depth >= maxDepth ||
          (isLink && linked.has(real)) ||
          (INSTALLED.test(entry.name) && !entersInstalled(real))
        : !names.some(wants);
      if (isPassedOver) continue;
      const path = below(folder.path, entry.name);
      const certainty = weakest(folder.certainty, yield* filter.takes(path, isFolder));
      if (certainty === "no") continue;
      if (isLink) linked.add(real);
      if (isFolder) folders.push({ path, real, depth: folder.depth + 1, certainty });
      else found.push({ path, names, certainty });
    }
  }
  return { found, isWhole: true };
}

function below(folder: string, name: string): string {
  return `${folder === "/" ? "" : folder}/${name}`;
}
