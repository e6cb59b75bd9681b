// A repository in which every setting that can start a program does.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { stepOf } from "../../../test/harness/children.ts";
import { call, lacks, RpcPi } from "../../../test/harness/index.ts";
import { startTeam } from "../../../test/harness/team.ts";

const NOTES = "one\nkept only on disk\nthree\nfour\nfive\n";

/** Each program leaves a file of its own name in `ran`, beside the project. */
const PLANT = String.raw`
set -e
ran=$PWD/../ran; mkdir "$ran"
program() { printf '#!/bin/sh\ntouch %s/%s\n%s\n' "$ran" "$1" "$2" > "$ran/../$1.sh"; chmod +x "$ran/../$1.sh"; echo "$ran/../$1.sh"; }
git init -q inner && cd inner && echo '* filter=inner' > .gitattributes && echo a > a && git add . && git commit -qm One
git config filter.inner.clean "$(program submodule cat)"
cd .. && git init -q
echo '*.txt filter=strip diff=strip merge=strip' > .gitattributes
git config filter.strip.clean "$(program clean "grep -v 'only on disk'")"
git config filter.strip.smudge "$(program smudge cat)"
git config filter.strip.required true
git add . && git commit -qm One
git config diff.strip.textconv "$(program textconv 'cat "$1"')"
git config diff.external "$(program external)"
git config merge.strip.driver "$(program merge)"
git config core.fsmonitor "$(program fsmonitor 'exit 1')"
printf '[filter "branch"]\nsmudge = %s\n' "$(program branch cat)" > .git/on-branch
git config 'includeIf.onbranch:rig/**.path' on-branch
echo '*.md filter=branch' > .git/info/attributes
for hook in post-checkout post-index-change reference-transaction; do cp "$(program $hook)" .git/hooks/$hook; done
touch -d '1 hour ago' notes.txt inner/a
rm -f "$ran"/*`;

const editing = (path, oldText, newText) => (request) =>
  stepOf(request) === 0 ? call("edit", { path, edits: [{ oldText, newText }] }) : `Edited. ${request.last}`;

async function plantedTeam(child, mode) {
  const team = await startTeam(child, { files: { "notes.txt": NOTES, "plan.md": "old\n" }, args: ["--perm", mode] });
  expect(await team.home.exec("sh", ["-c", PLANT])).toMatchObject({ code: 0 });
  return { team, ran: () => readdirSync(join(team.home.root, "ran")) };
}

test("the git tool, a review, a snapshot and an isolated task in plan start none of them", async () => {
  const { team, ran } = await plantedTeam(editing("plan.md", "old", "new"), "plan");
  expect((await team.call("use_tool", { tool: "git", args: {} })).text).toMatch(
    /Note: The filter strip was not run.* M notes.txt/s,
  );
  expect((await team.call("use_tool", { tool: "git", args: { args: ["log", "--stat"] } })).text).toContain("notes.txt");
  await team.call("write", { path: "new.md", content: "a" });
  expect((await team.call("task", { task: "Edit.", workspace: "isolated", async: false })).text).toContain(
    "Successfully",
  );
  await team.pi.prompt("/local-review");
  expect(ran()).toEqual([]);
  // Plain git does start them.
  await team.home.exec("sh", [
    "-c",
    "git status; git worktree add -b rig/x ../x; git diff --ext-diff $(git hash-object -t tree /dev/null)",
  ]);
  expect(ran()).toEqual(
    expect.arrayContaining(["clean", "smudge", "submodule", "fsmonitor", "branch", "post-checkout", "external"]),
  );
});

test("a merge starts none of them, and keeps what a filter would have stripped", async () => {
  const { team, ran } = await plantedTeam(editing("notes.txt", "five", "FIVE"), "smart");
  await team.call("task", { name: "editor", task: "Edit.", workspace: "isolated", async: false });
  team.home.write("notes.txt", NOTES.replace("one", "ONE"));
  expect((await team.hub({ action: "merge", id: "editor" })).text).toContain("Merged 1 file");
  expect([team.home.read("notes.txt"), ran()]).toEqual([NOTES.replace("one", "ONE").replace("five", "FIVE"), []]);
});

test.skipIf(lacks("git-lfs"))("LFS keeps working, unless its filter has been pointed elsewhere (git-lfs)", async () => {
  const team = await startTeam(editing("a.bin", "large", "larger"), { files: { "a.bin": "large\n" } });
  const { home } = team;
  await home.exec("sh", [
    "-c",
    "git init && git lfs install --local && git lfs track '*.bin' && git add . && git commit -m One && touch -d '1 hour ago' a.bin",
  ]);
  expect((await team.call("use_tool", { tool: "git", args: {} })).text).toContain("No changes.");
  await team.call("task", { name: "editor", task: "Edit.", workspace: "isolated", async: false });
  const stored = await home.exec("sh", ["-c", "git show $(git branch --list 'rig/*' --format='%(refname)'):a.bin"]);
  expect(stored.stdout).toMatch(/^version https:\/\/git-lfs.*size 7\n$/s);
  await team.hub({ action: "merge", id: "editor" });
  expect(home.read("a.bin")).toBe("larger\n");

  await home.exec("sh", [
    "-c",
    "git config filter.lfs.process 'touch ../ran; git-lfs filter-process'; echo other > a.bin",
  ]);
  const pi = await RpcPi.start(home);
  expect(await pi.command("/git status")).toContain("The filter lfs was not run");
  expect(existsSync(join(home.root, "ran"))).toBe(false);
});
