import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { packagePath } from "../src/kit/storage/paths.ts";
import { makeHome } from "./harness/index.ts";

test("the version follows the reference, and only a tested main is tagged", async () => {
  const reference = readFileSync(packagePath("docs/reference.md"), "utf8");
  const manifest = { name: "sample", version: "1.2.3", scripts: { test: "test ! -e ../failing" } };
  const home = await makeHome({ files: { "package.json": JSON.stringify(manifest), "docs/reference.md": reference } });
  const sh = async (line) => (await home.exec("sh", ["-c", line])).stdout.trim();
  const release = async (...args) => {
    const { stdout, stderr } = await home.exec(process.execPath, [packagePath("scripts/release.ts"), ...args]);
    return stdout + stderr;
  };
  await sh("git init && git add . && git commit -m Start && git tag v1.2.3");
  expect(await release("propose")).toContain("patch, 1.2.4");
  home.write("docs/reference.md", reference.replace("`prompt?`, `raw?`, ", "`prompt?`, "));
  expect(await release("propose")).toContain("major, 2.0.0: removed since v1.2.3: fetch raw.");
  home.write("docs/reference.md", reference.replace("`/px:git`", "`/px:git`, `/vcs`"));
  expect(await release("minor")).toContain("uncommitted changes");
  await sh("git commit -am Add");
  expect(await release("patch")).toContain("needs a minor release; added since v1.2.3: /vcs.");
  expect(await release("--dry-run", "minor")).toContain("tag v1.3.0. Nothing was changed");
  await sh("touch ../failing");
  expect(await release("minor")).toContain("Command failed: npm test");
  expect(await sh("git tag; git status --porcelain; rm ../failing")).toBe("v1.2.3");
  expect(await release("minor")).toContain("git push --atomic origin main v1.3.0");
  expect(await sh("git log -1 --format=%s v1.3.0")).toBe("Release 1.3.0");
});
