import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { makeHome, RpcPi } from "../../../test/harness/index.ts";
import { installTypeScript, offerLanguageServers, workspaceFiles } from "../../../test/harness/typescript-project.ts";

const CORE = "packages/core/src/index.ts";
const APP = "packages/app/src/main.ts";
const rename = { action: "rename", symbol: "twice", newName: "double", write: true };

async function startWorkspace(link) {
  const files = { ...workspaceFiles(link), "packages/app/src/own.ts": "export const twice = 2;\n" };
  const home = await makeHome({ files });
  installTypeScript(home, 7);
  symlinkSync("../packages/core", home.path("node_modules/core"));
  const tsc = (...args) => home.exec(process.execPath, ["node_modules/typescript/bin/tsc", ...args]);
  await tsc("-p", "packages/core");
  const pi = await RpcPi.start(home, "--perm", "yolo+");
  const check = async () => (await pi.useTool("lsp_diagnostics", { paths: [APP] })).text;
  const changeCore = () => home.write(CORE, home.read(CORE).replace("n: number", "n: string"));
  return { home, pi, tsc, check, changeCore };
}

test.each(["source", "references"])("a change and a rename reach a package linked by %s", async (link) => {
  const { home, pi, check, changeCore } = await startWorkspace(link);
  expect(await check()).toContain("no problems");
  changeCore();
  expect(await check()).toMatch(/^Checked: 1 file, 1 error\nServer: .*\[2345\]/s);
  expect((await pi.useTool("lsp_navigate", { ...rename, path: CORE })).text).not.toContain("Doubtful");
  expect(home.read(APP)).toBe('import { double } from "core";\nexport const four = double(2);\n');
  expect(home.read("packages/app/src/own.ts")).toContain("twice");
});

test("built output that is behind its source is a doubt, and a new build is seen", async () => {
  const { pi, tsc, check, changeCore } = await startWorkspace("built");
  expect(await check()).toContain("no problems");
  changeCore();
  expect(await check()).toMatch(/^Doubtful: .*core is read from its built output/);
  await tsc("-p", "packages/core");
  expect((await tsc("-p", "packages/app", "--noEmit")).stdout).toContain("TS2345");
  expect(await check()).toMatch(/^Checked: 1 file, 1 error\nServer: .*\[2345\]/s);
  expect((await pi.useTool("lsp_navigate", { ...rename, path: CORE })).text).toContain(`is also in ${APP}, left out`);
});

test("pyright follows a change and a reference into another project", async () => {
  const files = {
    "core/pyproject.toml": "",
    "core/tides.py": "def twice(n: int) -> None: ...\n",
    "app/pyproject.toml": '[tool.pyright]\nextraPaths = ["../core"]\n',
    "app/main.py": "from tides import twice\ntwice(2)\n",
  };
  const home = await makeHome({ files });
  offerLanguageServers(home);
  const pi = await RpcPi.start(home, "--perm", "yolo+");
  const check = async () => (await pi.useTool("lsp_diagnostics", { paths: ["app"], server: "pyright" })).text;
  expect(await check()).toContain("no problems");
  home.write("core/tides.py", "def twice(n: str) -> None: ...\n");
  expect(await check()).toContain("app/main.py:2:7 error");
  const references = { action: "references", path: "core/tides.py", symbol: "twice" };
  expect((await pi.useTool("lsp_navigate", references)).text).toContain("app/main.py:2:1  twice(2)");
});
