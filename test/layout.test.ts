import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, readdirSync } from "node:fs";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { packagePath } from "../src/kit/storage/paths.ts";
import { makeHome } from "./harness/index.ts";

const sourcesIn = (folder) =>
  readdirSync(packagePath(folder), { recursive: true }).filter((path) => /(?<!\.test|\.d)\.ts$/.test(path));

test("the linter keeps an area that it has never heard of to itself and the kit, at any depth in use", async () => {
  const home = await makeHome();
  copyFileSync(packagePath("biome.json"), home.path("biome.json"));
  home.write(".gitignore", "");
  execFileSync("git", ["init", "-q"], { cwd: home.project, env: home.env });
  const deepest = Math.max(...sourcesIn("src").map((path) => path.split("/").length - 1));
  const crossing = [];
  for (let depth = 1; depth <= deepest; depth++) {
    const folder = `src/novel/${"part/".repeat(depth - 1)}`;
    const up = "../".repeat(depth);
    home.write(`${folder}fine.ts`, `import "${up}kit/feature.ts";\nimport "./${up.slice(3)}index.ts";\n`);
    home.write(`${folder}static.ts`, `import "${up}other/index.ts";\n`);
    home.write(`${folder}lazy.ts`, `await import("${up}other/part/a.ts");\n`);
    crossing.push(`${folder}static.ts`, `${folder}lazy.ts`);
  }
  const lint = ["lint", "--only=style/noRestrictedImports", "--reporter=github", "--max-diagnostics=none", "src"];
  const { stdout } = spawnSync(packagePath("node_modules/.bin/biome"), lint, { cwd: home.project, encoding: "utf8" });
  const flagged = [...stdout.matchAll(/file=[^,]*?(src\/novel[^,]+)/g)].map(([, path]) => path);
  expect(flagged.sort()).toEqual(crossing.sort());
});

test("kit/process leads to nothing of Pi, so a worker can use it", () => {
  const entryPoints = sourcesIn("src/kit/process").map((path) => packagePath("src/kit/process", path));
  const options = { bundle: true, platform: "node", format: "esm", packages: "external", write: false, outdir: "none" };
  const { outputFiles } = buildSync({ ...options, entryPoints });
  expect(outputFiles.length).toBeGreaterThan(10);
  expect(outputFiles.filter(({ text }) => text.includes("@earendil-works")).map(({ path }) => path)).toEqual([]);
});
