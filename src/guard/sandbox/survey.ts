// Finds what the sandbox must treat specially.
import { type Dirent, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../../kit/process/disk.ts";
import { findProgram } from "../../kit/process/processes.ts";

const MAX_FOLDERS = 500;
const MAX_ENTRIES = 10_000;
/** On the coarsest file systems, two changes this close have the same time. */
const CLOCK_TICK_MS = 2000;
const GENERATED = /^(node_modules|\.git|\.?venv|__pycache__|target|dist|\.next|\.cache)$/;

/** Relative to the home folder, by the program that uses them. */
const CACHES: Record<string, string[]> = {
  npm: [".npm", ".cache/node-gyp", ".cache/node/corepack"],
  pnpm: [".cache/pnpm", ".local/share/pnpm/store"],
  yarn: [".cache/yarn", ".yarn/berry"],
  bun: [".bun/install/cache"],
  deno: [".cache/deno"],
  pip3: [".cache/pip"],
  uv: [".cache/uv"],
  poetry: [".cache/pypoetry"],
  cargo: [".cargo/registry", ".cargo/git"],
  go: [".cache/go-build", "go/pkg"],
  mvn: [".m2/repository"],
  gradle: [".gradle/caches", ".gradle/daemon", ".gradle/native", ".gradle/wrapper"],
  composer: [".cache/composer"],
  dotnet: [".nuget/packages"],
  dart: [".pub-cache"],
};

const listings = new Map<string, { ctimeMs: number; entries: Dirent[] }>();
let caches: string[] | undefined;

/** An installed program's caches are created now, since they cannot be from inside. */
export function packageCaches(home: string): string[] {
  caches ??= Object.entries(CACHES).flatMap(([program, routes]) => {
    const folders = routes.map((route) => join(home, route));
    if (findProgram(program)) for (const folder of folders) attempt(() => mkdirSync(folder, { recursive: true }));
    return folders;
  });
  return caches;
}

type Test = (name: string, path: string) => boolean;

/**
 * The paths that pass either test, nearest first, within limits that keep a command's start quick. A folder that
 * passes `whole` is not looked into.
 */
export function findInTree(root: string, { whole, also }: { whole: Test; also: Test }): string[] {
  const found: string[] = [];
  const folders = [root];
  let seen = 0;
  for (const folder of folders) {
    const entries = attempt(() => entriesOf(folder)) ?? [];
    for (const entry of entries) {
      const path = `${folder}/${entry.name}`;
      const isWhole = whole(entry.name, path);
      if (isWhole || also(entry.name, path)) found.push(path);
      const isOpened = !isWhole && entry.isDirectory() && !GENERATED.test(entry.name);
      if (isOpened && folders.length < MAX_FOLDERS) folders.push(path);
    }
    seen += entries.length;
    if (seen > MAX_ENTRIES) break;
  }
  return found;
}

function entriesOf(folder: string): Dirent[] {
  const { ctimeMs } = statSync(folder);
  const known = listings.get(folder);
  if (known?.ctimeMs === ctimeMs) return known.entries;
  const entries = readdirSync(folder, { withFileTypes: true });
  if (listings.size > 4 * MAX_FOLDERS) listings.clear();
  if (Date.now() - ctimeMs > CLOCK_TICK_MS) listings.set(folder, { ctimeMs, entries });
  return entries;
}

/** Sockets of programs outside, such as tmux or an SSH agent. A read-only mount does not stop a connection. */
export function outsideSockets(): string[] {
  const listed = readFileSync("/proc/net/unix", "utf8").match(/(?<= \d+ )\/.*$/gm) ?? [];
  const paths = new Set([...listed, process.env.SSH_AUTH_SOCK ?? ""]);
  return [...paths].filter((path) => attempt(() => statSync(path, { throwIfNoEntry: false }))?.isSocket());
}
