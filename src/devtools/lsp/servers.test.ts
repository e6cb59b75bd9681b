import { expect, test } from "vitest";
import { lacks, makeHome, RpcPi } from "../../../test/harness/index.ts";
import { installTypeScript, offerLanguageServers } from "../../../test/harness/typescript-project.ts";

const settings = { lsp: { afterEditMs: 30_000 } };

async function startIn(home, mode = "yolo+") {
  const pi = await RpcPi.start(home, "--perm", mode);
  const ask = async (tool, args) => (await pi.useTool(`lsp_${tool}`, args)).text;
  return { pi, ask, check: (...paths) => ask("diagnostics", { paths }) };
}

test.each([5, 7])("TypeScript %i: diagnostics, navigation, rename and fixes", async (version) => {
  const files = {
    "lib.ts": "/** Doubles it. */\nexport function twice(n: number) {\n  return n * 2;\n}\nexport const unused = 1;\n",
    "main.ts": '\ufeffimport { twice, unused } from "./lib";\r\nconst s = "😀"; twice(s);\r\n',
  };
  const home = await makeHome({ files, settings });
  installTypeScript(home, version);
  const { pi, ask, check } = await startIn(home);
  expect(await check(".")).toMatch(/main.ts:2:23 error: Argument of type 'string'.*\[2345\]/);
  await pi.tool("bash", { command: "sed -i.bak 's/n: number/n: any/' lib.ts" });
  expect(await check("main.ts")).toContain("no problems");

  const twice = { path: "main.ts", symbol: "twice", line: 2 };
  expect(await ask("navigate", { action: "definition", ...twice })).toContain("lib.ts:2:17  export function twice");
  expect((await ask("navigate", { action: "references", ...twice })).match(/\.ts:\d/g)).toHaveLength(3);
  expect(await ask("navigate", { action: "hover", ...twice })).toContain("Doubles it.");
  expect(await ask("navigate", { action: "symbols", path: "lib.ts" })).toContain("function twice  lines 2-4");

  const rename = { action: "rename", path: "lib.ts", symbol: "twice", newName: "double" };
  expect(await ask("navigate", rename)).toContain("would change 2 files");
  await pi.command("/perm plan");
  expect(await ask("navigate", { ...rename, write: true })).toContain("Refused");
  expect(home.read("main.ts")).toBe(files["main.ts"]);
  await pi.command("/perm yolo+");
  await ask("navigate", { ...rename, write: true });
  await ask("fix", { path: "main.ts", kind: "source.removeUnusedImports", write: true });
  expect(home.read("main.ts")).toBe('\ufeffimport { double } from "./lib";\r\nconst s = "😀"; double(s);\r\n');

  const edited = await pi.tool("edit", { path: "lib.ts", edits: [{ oldText: "n * 2", newText: "m * 2" }] });
  expect(edited.text).toMatch(/finds 1 new error:\nlib.ts:3:10 error: Cannot find name 'm'/);
});

test.skipIf(lacks("python3"))("pyright uses the nearest project's interpreter (python3)", async () => {
  const files = { "apps/api/pyproject.toml": "", "apps/api/main.py": "import tides\nlevel: str = tides.LEVEL\n" };
  const home = await makeHome({ files });
  offerLanguageServers(home);
  await home.exec("python3", ["-m", "venv", "--without-pip", "apps/api/.venv"]);
  const script = "import site; print(site.getsitepackages()[0], end='')";
  const packages = await home.exec(home.path("apps/api/.venv/bin/python"), ["-c", script]);
  home.write(`${packages.stdout}/tides.py`, "LEVEL = 3\n");
  const { check } = await startIn(home);
  const text = await check("apps");
  expect(text).toMatch(/Checked: 1 file, 1 error\nServer: pyright in apps\/api\n\napps\/api\/main.py:2:14 error: Type/);
  home.write("apps/api/main.py", "import tides\nlevel: int = tides.LEVEL\n");
  expect(await check("apps")).toContain("no problems");
});

test.skipIf(lacks("clangd", "bwrap"))("clangd runs sandboxed, follows a header and fixes (clangd, bwrap)", async () => {
  const files = { "a.h": "int twice(int n);\n", "a.c": '#include "a.h"\nint main(void) { return twice(1) }\n' };
  const home = await makeHome({ files });
  const { pi, ask, check } = await startIn(home, "build");
  expect(await check("a.c")).toContain("a.c:2:34 error: Expected ';'");
  await ask("fix", { path: "a.c", line: 2, write: true });
  expect(await check("a.c")).toContain("no problems");
  home.write("a.h", "int twice(int n, int m);\n");
  expect(await check("a.c")).toContain("Too few arguments");
  expect(await ask("navigate", { action: "definition", path: "a.c", symbol: "twice" })).toContain("a.h:1:5");
  expect(pi.dialogs).toEqual([]);
});
