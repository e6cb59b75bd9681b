import { existsSync, readFileSync } from "node:fs";
import type { Git } from "../../kit/process/git.ts";
import { keptObjectPath, objectsIn, type RepositoryState } from "./repositories.ts";
import type { SnapshotStore } from "./store.ts";

/** The object files of a snapshot that hold something which the repository lacks now. After `git gc`, few do. */
export async function lostObjects(
  store: SnapshotStore,
  git: Git,
  now: RepositoryState,
  target: RepositoryState,
): Promise<{ path: string; source: string; mode: number }[]> {
  const changed = Object.entries(target.objects).filter(([folder, key]) => now.objects[folder] !== key);
  const present = new Set(changed.length > 0 ? objectsIn(store, now) : []);
  const gone = objectsIn(store, { ...target, objects: Object.fromEntries(changed) }).filter(
    (path) => !present.has(path) && existsSync(keptObjectPath(store, path)),
  );
  const loose = gone.filter((path) => /^objects\/\w\w\//.test(path));
  const missing = await missingAmong(git, loose.map(idOf));
  const lost = [...gone.filter((path) => path.startsWith("lfs/")), ...loose.filter((path) => missing.has(idOf(path)))];
  const packs = Map.groupBy(
    gone.filter((path) => path.startsWith("objects/pack/")),
    (path) => path.replace(/\.\w+$/, ""),
  );
  for (const [pack, paths] of packs) {
    if (await isPackNeeded(store, git, `${pack}.idx`)) lost.push(...paths);
  }
  return lost.map((path) => ({ path, source: keptObjectPath(store, path), mode: 0o444 }));
}

function idOf(loosePath: string): string {
  return loosePath.slice("objects/".length).replace("/", "");
}

async function isPackNeeded(store: SnapshotStore, git: Git, index: string): Promise<boolean> {
  try {
    const listed = await git.output(["show-index"], {
      input: readFileSync(keptObjectPath(store, index)),
      maxBytes: 2 ** 28,
    });
    return (await missingAmong(git, listed.match(/(?<= )[0-9a-f]{40,64}/g) ?? [])).size > 0;
  } catch {
    // One pack too many does no harm.
    return true;
  }
}

/** All of them, where the repository is too damaged to answer. */
async function missingAmong(git: Git, ids: string[]): Promise<Set<string>> {
  if (ids.length === 0) return new Set();
  const asked = { input: `${ids.join("\n")}\n`, maxBytes: 2 ** 28 };
  const { code, stdout } = await git.attempt(["cat-file", "--buffer", "--batch-check=%(objecttype)"], asked);
  return new Set(code === 0 ? stdout.match(/^\w+(?= missing$)/gm) : ids);
}
