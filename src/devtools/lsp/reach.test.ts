import { mkdirSync, symlinkSync } from "node:fs";
import { relative } from "node:path";
import { expect, test } from "vitest";
import { makeHome, RpcPi } from "../../../test/harness/index.ts";
import { installTypeScript } from "../../../test/harness/typescript-project.ts";
import { staleBuilds } from "./built-output.ts";
import { DEFAULT_ROUTES, languageId } from "./routes.ts";
import { scanProject } from "./watched.ts";

const placed = (home, name, root = ".") => ({
  route: DEFAULT_ROUTES.find((route) => route.name === name),
  root: home.path(root),
  scope: home.project,
});

test("a stale build is a doubt also behind another package, unless paths lead to its source", async () => {
  const home = await makeHome();
  home.write("app/package.json", { dependencies: { mid: "*" } });
  home.write("mid/package.json", { types: "index.ts", dependencies: { "@a/core": "*" } });
  home.write("core/package.json", { types: "dist/index.d.ts" });
  home.write("core/src/index.ts", "");
  mkdirSync(home.path("node_modules/@a"), { recursive: true });
  symlinkSync(home.path("mid"), home.path("node_modules/mid"));
  symlinkSync(home.path("core"), home.path("node_modules/@a/core"));
  const doubts = () => staleBuilds(placed(home, "typescript", "app"), []);
  expect(await doubts()).toEqual([expect.stringContaining("@a/core is read from its built output")]);
  home.write("tsconfig.json", { compilerOptions: { paths: { "@a/*": ["./*/src"] } } });
  expect(await doubts()).toEqual([]);
});

test("included files are watched, and so are sources in a folder named like a tool's", async () => {
  const watched = ["src/a.inl", "src/target/a.c"];
  const home = await makeHome({ files: Object.fromEntries([...watched, "target/a.c"].map((path) => [path, ""])) });
  const { stamps } = await scanProject(placed(home, "clangd"));
  expect([...stamps.keys()].map((path) => relative(home.project, path))).toEqual(watched);
});

test("references name a Vue file that the server does not read", async () => {
  const files = { "a.ts": "export const tide = 1;\n", "App.vue": '<script>import { tide } from "./a";</script>' };
  const home = await makeHome({ files });
  installTypeScript(home, 7);
  const pi = await RpcPi.start(home, "--perm", "yolo+");
  const { text } = await pi.useTool("lsp_navigate", { action: "references", path: "a.ts", symbol: "tide" });
  expect(text).toContain("is also in App.vue, left out");
});

test("JSON files that may have comments are opened as such", () => {
  const paths = ["/p/tsconfig.base.json", "/p/.vscode/tasks.json", "/p/tsconfig/package.json"];
  expect(paths.map(languageId)).toEqual(["jsonc", "jsonc", "json"]);
});
