// The machine as the policy sees it. A Windows path is judged in Git Bash's spelling: `C:\a` is `/c/a`.
import { statSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { attempt, disk, type Files } from "../../kit/process/disk.ts";
import { type PathSystem, thisSystem } from "../../kit/storage/resolve-path.ts";

/** Its paths are the system's own. */
export interface Machine {
  system: PathSystem;
  disk: Files;
  agentDir: string;
  temp: string;
  /** Whether names that differ in letter case are one file there. */
  ignoresCase(folder: string): boolean;
}

/** Stands for the two backslashes that start a network share's path. */
const SHARES = "/unc/";

export function thisMachine(): Machine {
  return { system: thisSystem, disk, agentDir: getAgentDir(), temp: tmpdir(), ignoresCase };
}

function ignoresCase(folder: string): boolean {
  if (process.platform !== "linux") return true;
  // A Windows drive in WSL, or a memory stick.
  const name = basename(folder);
  const respelled = name === name.toLowerCase() ? name.toUpperCase() : name.toLowerCase();
  const twin = attempt(() => statSync(join(dirname(folder), respelled), { throwIfNoEntry: false }));
  return respelled !== name && twin !== undefined && twin.ino === attempt(() => statSync(folder))?.ino;
}

export function filesOf({ system, disk }: Machine): Files {
  return system.isWindows ? withSlashes(disk) : disk;
}

function withSlashes(native: Files): Files {
  return {
    spell: fromWindows,
    real: (path) => fromWindows(native.real(toWindows(fromWindows(path)))),
    kind: (path) => native.kind(toWindows(path)),
    list: (folder) => native.list(toWindows(folder)),
    entries: (folder) => native.entries(toWindows(folder)),
    bytes: (path, start, length) => native.bytes(toWindows(path), start, length),
    remembering: () => withSlashes(native.remembering()),
  };
}

function fromWindows(path: string): string {
  const slashed = path
    .replaceAll("\\", "/")
    .replace(/^\/\/[?.]\/UNC\//i, "//")
    .replace(/^\/\/[?.]\//, "")
    .replace(/^\/\/(?=[^/])/, SHARES)
    .replace(/\/{2,}/g, "/")
    .replace(/^(?:([a-z]):|\/(?:mnt\/|cygdrive\/)?([a-z]))(?=\/|$)/i, (_all, drive, mounted) => {
      return `/${String(drive ?? mounted).toLowerCase()}`;
    });
  return slashed.split("/").map(nameOpened).join("/");
}

/** Windows opens `.env` for `.env.`, for `.env ` and for its stream `.env::$DATA`. */
function nameOpened(name: string): string {
  if (name === "." || name === "..") return name;
  return name.replace(/(?<=.):.*/s, "").replace(/(?<=[^. ])[. ]+$/, "");
}

function toWindows(path: string): string {
  const rooted = path.startsWith(SHARES) ? `//${path.slice(SHARES.length)}` : path;
  return rooted
    .replace(/^\/([a-z])(?:\/|$)/, (_all, drive) => `${String(drive).toUpperCase()}:/`)
    .replaceAll("/", "\\");
}

/** Whether `path` is `folder` or lies below it. Both are real. */
export function holds(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder === "/" ? folder : `${folder}/`);
}

/** The way from a folder to a path that it holds. */
export function routeFrom(folder: string, path: string): string {
  return path.slice(folder === "/" ? 1 : folder.length + 1);
}
