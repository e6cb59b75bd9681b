import { existsSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { lacks } from "../../../test/harness/index.ts";
import { contentsOf, Project } from "./fixtures/project.ts";

const COMMIT = "git add -A; git commit -qm Commit";
const SUBMODULE = `git init -q ../lib; (cd ../lib; echo lib > l; ${COMMIT}); git submodule -q add ../lib lib; ${COMMIT}`;

function start(script = "") {
  const project = new Project();
  onTestFinished(() => project.dispose());
  project.user(`git init -q; printf 'data/\n*.log\n' > .gitignore; seq 9 > a; mkdir src; echo s > src/s; ${COMMIT}
    mkdir data; echo precious > data/d; ${script}`);
  return project;
}

describe("a merge that would cost the user something changes nothing", () => {
  test.each([
    ["a file over an ignored folder", "", "echo x > data", /data is a folder that holds .*data\/d/],
    ["a link over an ignored folder", "", "ln -s src data", /data is a folder that holds/],
    ["a file over an ignored file", "echo mine > x.log", "echo x > x.log; git add -f x.log", /the ignored x\.log/],
    ["a file over a dangling link", "ln -s gone x.log", "echo x > x.log; git add -f x.log", /the ignored x\.log/],
    ["a folder over an ignored file", "echo mine > x.log", "mkdir x.log; echo x > x.log/x; git add -f x.log", /below/],
    ["a file below an ignored link", "ln -s data x.log", "mkdir x.log; echo x > x.log/d; git add -f x.log", /below/],
    ["a file over a folder with an ignored file", "echo mine > src/x.log", "rm -r src; echo x > src", /src\/x\.log/],
    ["a file in a nested repository", "git init -q app", "mkdir app; echo x > app/x", /app\/ is a repository/],
    ["a file over a nested repository", `git init -q app; cd app; echo a > a; ${COMMIT}`, "echo x > app", /app is a/],
    ["a file over a submodule", SUBMODULE, "rmdir lib; echo x > lib", /lib is a folder that holds/],
  ])("%s", async (_name, user, child, reason) => {
    const project = start(user);
    const before = contentsOf(project.folder);
    await project.job(`echo more >> a; ${child}`);
    await expect(project.merge()).rejects.toThrow(reason);
    expect(contentsOf(project.folder)).toEqual(before);
    expect(project.user("git show rig/w:a")).toContain("more");
  });

  test.each([
    ["edits a file", "sed -i.log s/1/one/ a"],
    ["edits a file that is to go", "echo mine > src/s"],
    ["makes a file of the same name", "echo mine > new"],
    ["puts a link on the way", "mv src data/src; ln -s data/src src"],
  ])("while the question is open, the user %s", async (_name, script) => {
    const project = start();
    await project.job("echo more >> a; rm src/s; echo new > new");
    let before = {};
    const act = () => {
      project.user(script);
      before = contentsOf(project.folder);
    };
    await expect(project.merge(act)).rejects.toThrow(/nothing was changed/);
    expect(contentsOf(project.folder)).toEqual(before);
  });
});

test.each(['"$PROJECT/data"', "data"])("a link to itself (%s) is named, and the rest is merged", async (target) => {
  const project = start();
  const before = contentsOf(project.folder);
  await project.job(`ln -s ${target} data; echo b > b`);
  expect(await project.merge()).toMatchObject({ files: ["b"], skipped: ["data (a link to itself)"] });
  expect(contentsOf(project.folder)).toEqual({ ...before, b: "644 b\n" });
});

test("files, folders, links, modes and odd names arrive as the child left them", async () => {
  const project = start(`echo f > f; echo run > run; echo q > 'q"\n*'; ${COMMIT}`);
  const index = contentsOf(`${project.folder}/.git`).index;
  await project.enter();
  project.child(`rm -r src f; echo file > src; mkdir f; echo in > f/in; ln -s a link; chmod +x run; echo é > 'q"\n*'`);
  const wanted = contentsOf(project.workspace.path);
  await project.merge();
  expect(contentsOf(project.folder, /^(\.git|data)$/)).toEqual(wanted);
  expect(contentsOf(`${project.folder}/.git`).index).toBe(index);
  expect(existsSync(project.workspace.path)).toBe(false);
});

test.each(["--assume-unchanged", "--skip-worktree"])("an edit that %s hides from git is kept", async (flag) => {
  const project = start(`git update-index ${flag} a`);
  await project.job("echo more >> a");
  project.user("sed -i.log s/1/one/ a");
  await project.merge();
  expect(project.user("cat a")).toMatch(/^one\n.*more\n$/s);
});

test("what is replaced keeps its permissions, and its bytes can be had back", async () => {
  const project = start(String.raw`echo '* text=auto' > .gitattributes; printf 'x\r\ny\n' > mixed; chmod 600 a`);
  await project.job("echo more >> a; rm mixed");
  await project.merge();
  expect(contentsOf(project.folder).a).toMatch(/^600 .*more/s);
  expect(project.user("git gc -q --prune=now; git show refs/rig/before/w:mixed")).toBe("x\r\ny\n");
});

test("a submodule that the child moved to another commit is named, and left as it is", async () => {
  const project = start(SUBMODULE);
  const before = contentsOf(project.folder);
  await project.job(`git submodule -q update --init; cd lib; echo x > l; ${COMMIT}`);
  expect(await project.merge()).toMatchObject({ files: [], skipped: ["lib (a submodule's commit)"] });
  expect(contentsOf(project.folder)).toEqual(before);
  expect(project.child("git -C lib show HEAD:l")).toBe("x\n");
});

test("files outside a sparse checkout do not count as deleted", async () => {
  const project = start(`mkdir far; echo far > far/f; ${COMMIT}; git sparse-checkout set src`);
  await project.job("echo more >> src/s; mkdir new; echo n > new/n");
  expect((await project.merge()).files).toEqual(["new/n", "src/s"]);
  expect(project.user("git show rig/w:far/f")).toBe("far\n");
});

test.skipIf(lacks("git-lfs"))("a file that the child put under LFS arrives whole (git-lfs)", async () => {
  const project = start(`git lfs install --local; echo '*.md text' > .gitattributes; ${COMMIT}`);
  await project.job(`git lfs track '*.bin'; echo first > x.bin; ${COMMIT}; echo second > x.bin`);
  await project.merge();
  expect(project.user("cat x.bin; git show rig/w~:x.bin | git lfs smudge")).toBe("second\nfirst\n");
});

describe("nothing that a child wrote is removed without a copy", () => {
  test.each([COMMIT, "true"])("a repository that it made, after `%s`", async (commit) => {
    const project = start();
    await project.job(`git init -q app; cd app; echo m > m; ${commit}; git init -q deep; echo d > deep/d`);
    expect((await project.merge()).files).toEqual(["app/deep/d", "app/m"]);
    expect(project.user("cat app/m app/deep/d")).toBe("m\nd\n");
    expect(project.workspace.leftovers.join()).toMatch(/app\/\.git.*app\/deep\/\.git/);
    expect(existsSync(`${project.workspace.path}/app/.git/HEAD`)).toBe(true);
  });

  test.each([
    ["a file under a submodule's path", "echo x > lib/x", "cat lib/x", "lib/ (in a submodule)"],
    ["a repository there", "git init -q lib; echo x > lib/x", "cat lib/x", "lib/ (in a submodule)"],
    ["an ignored folder", "mkdir data; echo x > data/x", "cat data/x", "data/"],
    ["its stash", "echo x > a; git stash -q", "git show stash:a", "its stash"],
    [
      "another branch",
      `git switch -qc b; echo x > a; ${COMMIT}; git switch -q rig/w`,
      "git show b:a",
      "its refs/heads/b",
    ],
  ])("%s", async (_name, script, reader, name) => {
    const project = start(SUBMODULE);
    await project.job(script);
    await project.merge();
    expect(project.workspace.leftovers).toEqual([name]);
    expect(project.child(reader)).toBe("x\n");
  });

  test("its commits are on the branch, and one that it dropped is in the reflog", async () => {
    const project = start();
    await project.job(`echo x > x; ${COMMIT}; git reset -q --hard HEAD~; echo y > y; git add y; git commit -qm Why`);
    await project.job("echo z > z; git add z; git commit -qm Zed; echo loose > loose");
    await project.merge();
    expect(existsSync(project.workspace.path)).toBe(false);
    project.user("git gc -q --prune=now; git fsck --strict");
    expect(project.user("git log --format=%s main..rig/w")).toBe("Work\nZed\nWhy\n");
    expect(project.user("git log -g -p rig/w")).toContain("+x\n");
  });

  test("when it puts the files back as an earlier job had them", async () => {
    const project = start();
    await project.job("true");
    project.user("echo mine > a");
    await project.job("seq 9 > a");
    expect((await project.merge())?.files).toEqual(["a"]);
  });

  test("after it removed its .git, or the user its branch", async () => {
    const project = start();
    await project.job("rm -rf .git; echo x > x");
    project.user("git branch -qD rig/w");
    expect((await project.merge()).files).toEqual(["x"]);
  });
});

const REFS = "git for-each-ref | grep -v rig/; git stash list; cat .git/config";
const HAVOC = `git stash; git stash pop || true; git stash clear; git branch -D feature; git tag -d v1
  git update-ref -d refs/heads/main; git config user.name Child; git reflog expire --expire=now --all; git gc -q --prune=now`;
const WITH_REFS = "git branch feature; git tag v1; echo mine >> a; git stash -q";

test("a child's git reads the user's refs and cannot change them", async () => {
  const project = start(WITH_REFS);
  const before = project.user(REFS);
  expect(await project.job(`git log --format=%s feature v1; git status --short; (${HAVOC}) >&2`)).toBe("Commit\n");
  expect(project.user(REFS)).toBe(before);
  expect(project.user("git fsck; git show stash:a")).toContain("mine");
});

describe("a linked worktree, as earlier releases made them,", () => {
  function startLinked() {
    const project = start(WITH_REFS);
    project.workspace.base = project.user("git rev-parse HEAD").trim();
    project.user(`git worktree add -q -b rig/w ${project.workspace.path}`);
    project.child(`git init -q app; (cd app; echo m > m; ${COMMIT}); echo x > x; ${COMMIT}; echo y > y`);
    return project;
  }

  test("merges", async () => {
    const project = startLinked();
    expect((await project.merge()).files).toEqual(["app/m", "x", "y"]);
    expect(project.user("git worktree list")).not.toContain("rig/w");
  });

  test("resumes, cut off from the user's refs", async () => {
    const project = startLinked();
    const before = project.user(REFS);
    expect(await project.job(`git status --short; (${HAVOC}) >&2`)).toBe("?? y\n");
    expect(project.user(REFS)).toBe(before);
    expect((await project.merge()).files).toEqual(["app/m", "x", "y"]);
  });

  test("comes back from its branch when its folder is gone", async () => {
    const project = startLinked();
    project.user(`rm -rf ${project.workspace.path}`);
    expect(await project.job("cat x")).toBe("x\n");
    expect(await project.merge()).toMatchObject({ files: ["x"] });
  });
});

test.each(["git checkout -qb fix main", "git reset -q --hard HEAD~1"])(
  "after the child's `%s`, the user's uncommitted work stays",
  async (leave) => {
    const project = start("sed -i s/1/mine/ a; echo mine > notes");
    await project.job(`${leave}; sed -i s/9/child/ a`);
    expect((await project.merge()).files).toEqual(["a"]);
    expect(project.user("cat notes; sed -n '1p;$p' a")).toBe("mine\nmine\nchild\n");
  },
);

test("work in a folder that also holds a Python environment is merged", async () => {
  const project = start("mkdir tool; touch tool/pyvenv.cfg tool/script.py");
  await project.job("echo edited > tool/script.py; echo new > tool/new.py");
  expect((await project.merge()).files).toEqual(["tool/new.py", "tool/script.py"]);
});
