import { expect, onTestFinished, test } from "vitest";
import { SnapshotProject } from "../../../test/harness/snapshots.ts";

const HISTORY = `git init -qb main && git add . && git commit -qm start && git tag -am one v1
  git checkout -qb feature && echo f > f && git add f && git commit -qm feature && git checkout -q main
  echo stashed > a && git stash -q && echo staged > s && git add s
  git init -q --bare ../remote && git remote add origin ../remote && git push -q origin main`;
/** What plain git says of the repository. */
const STATE = "git fsck --no-dangling && git for-each-ref && git stash list -p && git status -sb && git remote -v";

async function repository(script = "") {
  const one = new SnapshotProject({ a: "1" });
  onTestFinished(() => one.remove());
  one.sh(`${HISTORY}\n${script}`);
  return { one, before: one.sh(STATE), start: await one.snapshot() };
}

const LOSSES = [
  "find . -type f -size -2k -delete",
  "rm -rf .git",
  "git branch -D feature",
  "git checkout -B feature main",
  "git stash clear",
  "git tag -d v1",
  "git reset --hard",
  "git remote remove origin",
  "git branch -D feature; git stash drop; git reflog expire --expire=now --all; git gc --prune=now",
  "git checkout --detach; git branch -m main trunk; git branch -D trunk",
  "git commit --amend -m other",
];

test.each(
  LOSSES.flatMap((line) => [
    [line, ""],
    [line, "git gc -q"],
  ]),
)("what `%s` took from git comes back with the files %s", async (line, packing) => {
  const { one, before, start } = await repository(packing);
  one.sh(line);
  await one.goTo(start);
  expect(one.sh(STATE)).toBe(before);
});

test.each(["git commit -qam work", "git checkout -qb work && git commit -qam work && git tag v2"])(
  "after `%s`, the commits go only by a choice of their own, which can be undone",
  async (line) => {
    const { one, before, start } = await repository();
    one.sh(`echo 2 > a; ${line}`);
    const after = one.sh(STATE);
    const end = await one.snapshot();
    await one.goTo(start);
    expect([one.tree().a, one.sh("git log -1 --format=%s")]).toEqual(["644 1", "work\n"]);
    await one.goTo(start, { takesCommits: true });
    expect(one.sh(STATE)).toBe(before);
    await one.goTo(end, { takesCommits: true });
    expect(one.sh(STATE)).toBe(after);
  },
);

test("a commit that was pushed is never taken back", async () => {
  const { one, start } = await repository();
  one.sh("echo 2 > a; git commit -qam work; git push -q origin main");
  const refs = one.sh("git for-each-ref");
  await one.goTo(start, { takesCommits: true });
  expect([one.tree().a, one.sh("git for-each-ref")]).toEqual(["644 1", refs]);
});

test("a stash made since stays on the list with the one that comes back", async () => {
  const { one, start } = await repository();
  one.sh("git stash drop; echo later > a; git stash -qm later");
  await one.goTo(start);
  expect(one.sh("git show stash@{0}:a stash@{1}:a")).toBe("later\nstashed\n");
});

test("a nested repository and a submodule come back whole", async () => {
  const nested = "git init -q inner && git -C inner commit -q --allow-empty -m inner";
  const { one, start } = await repository(
    `${nested}; git -c protocol.file.allow=always submodule add -q -b main "$PWD/../remote" sub`,
  );
  one.sh("rm -rf inner sub .git/modules");
  await one.goTo(start);
  expect(one.sh("git -C inner log --format=%s; git -C sub log --format=%s; git -C sub status -s")).toBe(
    "inner\nstart\n",
  );
});

test("a repository made since loses its files, but stays and is named", async () => {
  const { one, start } = await repository();
  one.sh("git clone -q . copy");
  const { left, deleted } = await one.goTo(start);
  expect([[...left.keys()], deleted]).toEqual([["copy/.git"], ["copy/a"]]);
});

test("the empty folders that are left of a repository are not named as one that stays", async () => {
  const { one, start } = await repository();
  one.sh("rm a; git init -q a; find a -type f -delete");
  const { left } = await one.goTo(start);
  expect([[...left], one.tree().a]).toEqual([[], "644 1"]);
});

const CONFLICT = `git commit -qm staged; git checkout -q feature; echo theirs > a; git commit -qam theirs
  git checkout -q main; echo ours > a; git commit -qam ours`;
/** The long form also says what is under way. */
const OPERATION = `${STATE} && git status`;

test.each(["git merge feature", "git rebase feature", "git cherry-pick feature", "git revert --no-edit feature"])(
  "an unfinished `%s` ends with a rewind, and comes back with its undo",
  async (line) => {
    const { one, start } = await repository(CONFLICT);
    const before = one.sh(OPERATION);
    one.sh(`! ${line}`);
    const during = one.sh(OPERATION);
    await one.goTo(start);
    expect(one.sh(OPERATION)).toBe(before);
    await one.goTo(one.undo);
    expect(one.sh(OPERATION)).toBe(during);
  },
);

test.each([
  ["git merge feature", "git merge --abort"],
  ["git rebase feature", "git add a; GIT_EDITOR=true git rebase --continue"],
])("the user's unfinished `%s` is under way again after `%s`", async (begin, end) => {
  const { one, start } = await repository(`${CONFLICT}; ! ${begin}`);
  const before = one.sh(OPERATION);
  one.sh(end);
  await one.goTo(start);
  expect(one.sh(OPERATION)).toBe(before);
});

test("a branch that another worktree has checked out is neither moved nor deleted", async () => {
  const { one, start } = await repository("git worktree add -q ../other feature");
  one.sh("git -C ../other commit -q --amend -m mine; git worktree add -q -b new ../third");
  const refs = one.sh("git for-each-ref");
  await one.goTo(start, { takesCommits: true });
  expect(one.sh("git for-each-ref")).toBe(refs);
});

test("a worktree inside the project comes back as one", async () => {
  const { one, start } = await repository("git worktree add -q inside feature; echo mine > inside/f");
  one.sh("git worktree remove --force inside");
  await one.goTo(start);
  expect(one.sh("git -C inside status -sb")).toBe("## feature\n M f\n");
});
