import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { makeHome } from "../../../test/harness/index.ts";
import { PUSHED, sh } from "../fixtures/repository.ts";
import { readFigures } from "./figures.ts";
import { Repository } from "./repository.ts";

const commit = (file, lines) => `seq ${lines} > ${file}; git add ${file}; git commit -qm ${file}`;
const UNCOMMITTED = "seq 20 > staged; git add staged; seq 7 > a.txt; seq 100 > untracked";
const FEATURE = `git switch -qc feature; ${commit("f", 1000)}`;

async function figuresIn(folder, countUntracked = true) {
  const { added, deleted, uncommitted, against } = await readFigures(await Repository.open(folder), countUntracked);
  return `+${added} -${deleted}${uncommitted ? " dirty" : ""} ${against}`;
}

test.each([
  ["a feature branch", `${PUSHED}; ${FEATURE}; ${UNCOMMITTED}`, "+1120 -3 dirty origin/main"],
  ["a pushed feature branch", `${PUSHED}; ${FEATURE}; git push -qu origin feature`, "+1000 -0 origin/main"],
  ["main, pushed", `${PUSHED}; ${UNCOMMITTED}`, "+120 -3 dirty origin/main"],
  ["main, with local commits", `${PUSHED}; ${commit("f", 1000)}; ${UNCOMMITTED}`, "+1120 -3 dirty origin/main"],
  [
    "a base that moved on",
    `${PUSHED}; ${FEATURE}; git switch -q main; ${commit("m", 50)}; git push -q; git switch -q feature`,
    "+1000 -0 origin/main",
  ],
  [
    "the remote's own default branch",
    `${PUSHED}; git switch -qc trunk; ${commit("t", 50)}; git push -q origin trunk; git remote set-head origin trunk; ${FEATURE}`,
    "+1000 -0 origin/trunk",
  ],
  [
    "a default branch that is gone",
    `${PUSHED}; git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/gone; ${FEATURE}`,
    "+1000 -0 origin/main",
  ],
  [
    "origin/master before a local main",
    `${PUSHED}; git push -q origin main:master; git branch -qrd origin/main; ${commit("m", 50)}`,
    "+50 -0 origin/master",
  ],
  ["a local main before master", `git init -q; ${commit("a", 1)}; git branch master; ${FEATURE}`, "+1000 -0 main"],
  ["a local master", `git init -qb master; ${commit("a", 1)}; ${FEATURE}`, "+1000 -0 master"],
  ["no base branch", `git init -qb solo; ${commit("a.txt", 10)}; ${UNCOMMITTED}`, "+120 -3 dirty HEAD"],
  ["unrelated histories", `${PUSHED}; git switch -q --orphan other; ${commit("o", 5)}; seq 7 > o`, "+2 -0 dirty HEAD"],
  [
    "a shallow clone without the fork point",
    `${PUSHED}; ${FEATURE}; git push -q origin feature; rm -rf .git a.txt f
     git clone -q --depth 1 --no-single-branch -b feature "file://$PWD/../origin.git" .; seq 7 > a.txt`,
    "+0 -3 dirty HEAD",
  ],
  ["no commits", "git init -q; seq 20 > staged; git add .; seq 100 > untracked", "+120 -0 dirty an empty history"],
  ["edits that cancel out", `${PUSHED}; ${FEATURE}; rm f`, "+0 -0 dirty origin/main"],
  ["a file that was only touched", `${PUSHED}; touch -t 203001010000 a.txt`, "+0 -0 origin/main"],
  [
    "binary, oversized, ignored and oddly named files",
    `${PUSHED}; printf 'a\\0\\n' > binary; seq 400000 > large; echo ignored > .git/info/exclude; seq 9 > ignored
     ln -s a.txt link; mkdir new; printf 'one\\ntwo' > 'new/한 "글"'`,
    "+2 -0 dirty origin/main",
  ],
  ["over 200 untracked files", `${PUSHED}; for n in $(seq 230); do echo x > u$n; done`, "+200 -0 dirty origin/main"],
])("the diff figures for %s", async (_name, script, expected) => {
  const home = await makeHome();
  sh(home, script);
  expect(await figuresIn(home.project)).toBe(expected);
});

test("a subfolder has the whole tree's figures, and a plain folder has none", async () => {
  const home = await makeHome({ files: { "sub/keep": "" } });
  expect(await Repository.open(home.project)).toBeUndefined();
  sh(home, `${PUSHED}; git config diff.relative true; ${UNCOMMITTED}`);
  expect(await figuresIn(home.path("sub"))).toBe("+120 -3 dirty origin/main");
  expect(await figuresIn(home.project, false)).toBe("+20 -3 dirty origin/main");
});

test("reading the figures writes nothing under .git and runs none of the repository's programs", async () => {
  const home = await makeHome({ files: { ".gitattributes": "* filter=spy diff=spy", "b.txt": "b\n" } });
  const programs = ["core.fsmonitor", "filter.spy.clean", "diff.spy.textconv", "diff.external"];
  sh(home, `${PUSHED}; touch -t 203001010000 b.txt; seq 12 > a.txt; git config filter.spy.required true`);
  for (const key of programs) sh(home, `git config ${key} 'touch ../ran; cat'`);
  const listing = () => sh(home, "find .git -type f -exec cksum {} + | sort");
  const before = listing();
  expect(await figuresIn(home.project)).toBe("+2 -0 dirty origin/main");
  expect([listing(), existsSync(home.path("../ran"))]).toEqual([before, false]);
});

test("a partial clone that lacks the base's files fails rather than fetch them", async () => {
  const home = await makeHome();
  sh(
    home,
    `${PUSHED}; git switch -qc feature; ${commit("a.txt", 30)}; git push -q origin feature; rm -rf .git a.txt
     git -C ../origin.git config uploadpack.allowFilter true
     git clone -q --filter=blob:none -b feature "file://$PWD/../origin.git" .`,
  );
  const packs = sh(home, "ls .git/objects/pack");
  await expect(figuresIn(home.project)).rejects.toThrow("git diff failed");
  expect(sh(home, "ls .git/objects/pack")).toBe(packs);
});
