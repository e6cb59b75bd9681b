import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { startPi } from "../../../test/harness/index.ts";
import { gitArguments } from "./arguments.ts";

test.each([
  [["commit", "-m", "x"]],
  [["-c", "core.pager=x", "log"]],
  [["log", "--output=out.txt"]],
  [["log", "--outp", "out.txt"]],
  [["log", "--ext-diff"]],
  [["log", "--show-signature"]],
  [["log", "-n", "--output=x"]],
  [["status", "--renames"]],
])("%j is refused", (words) => expect(() => gitArguments(words)).toThrow());

test("status and log answer compactly, and run none of the repository's programs", async () => {
  const { pi, home } = await startPi({ args: ["--perm", "plan"], files: { "a.txt": "a", "ü b.txt": "b" } });
  const git = async (...args) => (await pi.useTool("git", { args })).text;
  expect(await git()).toContain("not a git repository");
  const history = `git init; git add a.txt; git commit -m first; git tag v1; git add .;
    git commit -m "second one" --author "Other <other@example.com>"; git config core.fsmonitor "touch ran"`;
  await home.exec("sh", ["-c", history]);
  expect(await git()).toBe("## main\nNo changes.");
  home.write("ü b.txt", "changed");
  expect(await git("status")).toBe('## main\n M "ü b.txt"');
  expect(await git("log", "v1..")).toMatch(/^\w+ second one$/);
  expect(await git("log", "-1", "--", "a.txt")).toMatch(/^\w+ first$/);
  expect(await git("log", "--grep", "--output=x")).toBe("No commit matches.");
  expect(await pi.command('/px:git log --author Other --grep "second one"')).toMatch(/^\w+ second one$/);
  expect(existsSync(home.path("ran"))).toBe(false);
});
