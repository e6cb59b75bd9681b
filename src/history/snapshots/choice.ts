import type { Author } from "./authors.ts";
import type { GitChange } from "./git-changes.ts";
import type { Difference } from "./plan.ts";
import type { Chosen } from "./restore.ts";

export interface Choices {
  /** Leaves what is not the agent's work. Their commits are left in any case. */
  keepsOthers: boolean;
  takesCommits: boolean;
}

/** The part of a difference that these choices come to. */
export function choose(difference: Difference, authors: ReadonlyMap<string, Author>, choices: Choices): Chosen {
  const isKept = (name: string): boolean => choices.keepsOthers && authors.has(name);
  const isWanted = ({ name, refusal, takesCommits, onlyAdds }: GitChange): boolean => {
    if (onlyAdds) return true;
    if (refusal || isKept(name)) return false;
    return !takesCommits || (choices.takesCommits && !authors.has(name));
  };
  const git = [...Map.groupBy(difference.git, ({ folder }) => folder).values()].flatMap((all) =>
    consistent(all, isWanted),
  );
  return {
    target: difference.target,
    files: difference.files.filter(({ path }) => !isKept(path)),
    folders: difference.folders.filter((folder) => !isKept(folder)),
    git,
  };
}

/** Within one repository, a change that rests on another is made only along with it. */
function consistent(all: GitChange[], isWanted: (change: GitChange) => boolean): GitChange[] {
  const wanted = new Set(all.filter(isWanted).map(({ name }) => name));
  const isMade = ({ name, needs = [] }: GitChange): boolean =>
    wanted.has(name) && all.every((other) => !needs.includes(other.name) || isMade(other));
  const made = all.filter(isMade);
  // Whatever comes back needs its objects, whoever removed them.
  const objects = all.filter((change) => change.isObjects && made.length > 0 && !made.includes(change));
  return [...objects, ...made];
}
