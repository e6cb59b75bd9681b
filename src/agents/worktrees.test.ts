import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { stepOf } from "../../test/harness/children.ts";
import { call, lacks } from "../../test/harness/index.ts";
import { startTeam } from "../../test/harness/team.ts";

const folderOf = ({ system }) => /<cwd>\n(.*)\n/.exec(system)[1];

async function startInRepository(child) {
  const files = { "a.txt": "one\ntwo\nthree\nfour\nfive\n", "AGENTS.md": "Be brief.", ".gitignore": "*.log\n" };
  const team = await startTeam(child, { files });
  const git = async (line) => (await team.home.exec("sh", ["-c", line])).stdout;
  await git("git init && git add . && git commit -m start");
  return { team, git, home: team.home };
}

test.skipIf(lacks("bwrap"))(
  "an isolated child sees uncommitted work, commits in its worktree, and is merged on request (bwrap)",
  async () => {
    const { team, git, home } = await startInRepository(
      (request) =>
        [
          call("bash", {
            command:
              "cat new.txt && sed -i.bak s/five/FIVE/ a.txt && rm a.txt.bak && git commit -qam shout && echo committed",
          }),
          call("write", { path: `${folderOf(request)}/b.txt`, content: "b" }),
        ][stepOf(request)] ?? "Finished.",
    );
    home.write("new.txt", "untracked\n");
    const { text } = await team.call("task", { task: "edit", name: "w", workspace: "isolated", async: false });
    expect(text).toMatch(/on the branch rig\/w-\w+/);
    const requests = team.requestsOf("w");
    expect(requests[0].system).not.toContain(home.project);
    expect(requests[1].last).toBe("untracked\ncommitted\n");
    expect(await git("git status --porcelain")).toBe("?? new.txt\n");

    home.write("a.txt", home.read("a.txt").replace("one", "ONE"));
    expect((await team.hub({ action: "merge", id: "w" })).text).toContain("Merged 2 files");
    expect(home.read("a.txt")).toBe("ONE\ntwo\nthree\nfour\nFIVE\n");
    expect(await git("git status --porcelain; git log --format=%s")).toBe(" M a.txt\n?? b.txt\n?? new.txt\nstart\n");
    expect(existsSync(folderOf(requests[0]))).toBe(false);
    expect(await team.pi.command("/agents merge w")).toContain("no changes left");
    expect(await git("git branch --list 'rig/*'")).toContain("rig/w-");
  },
);

test("overlapping write scopes are isolated, and a conflict keeps and names the branch", async () => {
  const { team, git, home } = await startInRepository((request, name) =>
    stepOf(request) === 0 && name !== "idle"
      ? call("write", { path: name === "apart" ? "docs/x.md" : "a.txt", content: name })
      : "Finished.",
  );
  const tasks = [
    { task: "go", name: "left", writeScope: ["a.txt"] },
    { task: "go", name: "right", writeScope: { paths: ["a.txt", "src"] } },
    { task: "go", name: "apart", writeScope: ["docs/**"] },
    { task: "go", name: "idle", workspace: "isolated" },
  ];
  await team.call("task", { tasks, async: false });
  expect(await git("git status --porcelain")).toBe("?? docs/\n");
  expect(await git("git branch --list 'rig/*'")).not.toContain("idle");

  await team.hub({ action: "merge", id: "left" });
  const { text, isError } = await team.hub({ action: "merge", id: "right" });
  expect(isError).toBe(true);
  const [, branch] = /conflicts in a\.txt.*branch (rig\/right-\w+)/.exec(text);
  expect([home.read("a.txt"), await git(`git show ${branch}:a.txt`)]).toEqual(["left", "right"]);
});

test("a chain shares one worktree, and a worktree with only ignored files is kept", async () => {
  const { team } = await startInRepository((request, name) => {
    if (stepOf(request) > 0) return request.last;
    return name === "first" ? call("write", { path: "run.log", content: "kept" }) : call("read", { path: "run.log" });
  });
  const chain = ["first", "second"].map((name) => ({ name, task: "go" }));
  expect((await team.call("task", { chain, workspace: "isolated", async: false })).text).toMatch(
    /\nkept\nA merge does not bring these, so they are kept in \S+: run\.log$/,
  );
  expect(existsSync(`${folderOf(team.requestsOf("first")[0])}/run.log`)).toBe(true);
});
