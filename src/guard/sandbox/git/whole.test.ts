// git does all that it does in the plain shell, or nothing.
import { chmodSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { lacksSandbox } from "../../../../test/harness/sandbox.ts";
import { ALWAYS, clonedHome, piIn, shellIn } from "../../fixtures/sandboxed.ts";

const FILES = {
  "app/a": "1\n",
  "lib/b": "1\n",
  "lib/c": "1\n",
  ".vscode/tasks.json": "1\n",
  ".gitignore": ".env\nout\n",
};
const STATE = `git status -sb --ignored; git log --format=%s; git stash list --format=%gs | cut -d: -f1; ls .git/worktrees .git/rebase-* 2>&1
  find . -name .git -prune -o -type f -print | sort | xargs -r grep -H ''; true`;
const DIVERGED = "git commit -q --allow-empty -m mine";
const NEW_BRANCH = "git switch -qc new && echo n > app/n && git add . && git commit -qm n && git switch -q main";
const PATCH = "git format-patch -1 origin/other --stdout > ~/p.patch";
const NESTED = "git clone -q ~/remote.git out";

/** The same project twice: one for the plain shell, and one with Pi started in `start`. */
async function twins(setup, start, answer) {
  const [plain, home] = await Promise.all(
    [1, 2].map(() => clonedHome(FILES, "echo 2 | tee app/a lib/b .vscode/tasks.json")),
  );
  for (const one of [plain, home]) await shellIn(one, setup);
  const inFolder = Object.create(home, { project: { value: home.path(start) } });
  const bench = await piIn(Object.assign(inFolder, { onDispose: home.onDispose.bind(home) }), answer);
  return { ...bench, plain, home, state: (one) => shellIn(one, STATE) };
}

describe.skipIf(lacksSandbox())("with bubblewrap", () => {
  test.for([
    [
      ".",
      `git reset -q --hard origin/other && ${DIVERGED} && echo 3 | tee app/a .vscode/tasks.json`,
      "git rebase -f --autostash HEAD~",
    ],
    ["app", `${NEW_BRANCH} && echo 3 > lib/c && git config merge.autoStash true`, "git merge new"],
    [
      ".",
      `${NEW_BRANCH} && git push -q origin new && ${DIVERGED} && echo 3 > .vscode/tasks.json`,
      "git pull --rebase --autostash origin new",
    ],
    ["app", PATCH, "git am -s ~/p.patch"],
    [".", PATCH, "git apply < ~/p.patch"],
    [".", DIVERGED, "git rebase -x true origin/other"],
    ["app", DIVERGED, "GIT_SEQUENCE_EDITOR=true git rebase -i -f --root"],
    ["app", "echo 3 | tee app/a lib/b && git stash -q", "git stash branch sb"],
    ["app", "true", "git read-tree -u -m origin/other"],
    ["app", "true", "bash -lc 'git switch other'"],
    ["app", "true", "git mv a ../lib/a"],
    [".", "true", "git sparse-checkout set app"],
  ])("in %s, after `%s`, `%s` waits for a yes", async ([start, setup, command]) => {
    const { pi, say, plain, home, state } = await twins(setup, start, "No");
    const before = await state(home);
    expect(await say(command)).toContain("The user declined");
    expect(await state(home)).toBe(before);
    pi.onDialog = () => ALWAYS;
    await say(command);
    await shellIn(plain, `cd ${start} && ${command}`);
    expect(await state(home)).toBe(await state(plain));
  });

  test.for([
    ["mkdir out && touch out/x new", "git clean -fdx && node -e 1", 1],
    ["mkdir out && touch out/x new", "git clean -fdX", 1],
    ["mkdir out && touch out/x && echo 3 > app/a", "git stash -a && git stash pop", 0],
    ["echo KEY=1 > .env && echo 3 > app/a", "git stash -a", 1],
    [NESTED, "rm -rf out", 0],
    ["git worktree add -q out -b wt", "git worktree remove out", 0],
    ["git worktree add -q out -b wt && rm -rf out", "git worktree prune", 0],
    ["echo KEY=1 > .env && touch junk", "echo junk >> .git/info/exclude", 1],
  ])("after `%s`, `%s` does what it does in the shell", async ([setup, command, questions]) => {
    const { say, asked, plain, home, state } = await twins(setup, ".", ALWAYS);
    expect(await say(command)).not.toMatch(/busy|Read-only|denied/);
    await shellIn(plain, command);
    expect([await state(home), asked().length]).toEqual([await state(plain), questions]);
  });

  test("what a removal opens is closed to a script on the same line", async () => {
    const { say, home } = await twins(`${NESTED} && echo 'echo x >> out/.git/config' > plant.sh`, ".", "No");
    const before = home.read("out/.git/config");
    await say("false && rm -rf out; sh plant.sh");
    expect(home.read("out/.git/config")).toBe(before);
  });

  test("a hook that calls git in another repository gets that one", async () => {
    const { say, home } = await twins(`${NESTED} && git -C out commit -q --allow-empty -m nested`, ".");
    chmodSync(home.write(".git/hooks/post-checkout", "#!/bin/sh\ngit -C out log -1 --format=%s"), 0o755);
    expect(await say("git switch -qc new")).toBe("nested\n");
  });
});
