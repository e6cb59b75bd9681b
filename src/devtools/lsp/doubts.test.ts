import { expect, test } from "vitest";
import { startWithMock } from "../../../test/harness/mock-language.ts";
import { standingDoubts } from "./doubts.ts";
import { DEFAULT_ROUTES } from "./routes.ts";
import { sectionOf, settingsOf } from "./server-settings.ts";

const references = { action: "references", path: "a.x", symbol: "tide" };
const builtIn = (name) => DEFAULT_ROUTES.find((route) => route.name === name);
const doubtsOf = (name, changes) =>
  standingDoubts({ route: { ...builtIn(name), ...changes }, root: import.meta.dirname });

test("a build's errors are waited for, also where they hide others", async () => {
  const { pi, home, check } = await startWithMock(["rust-analyzer"], { "a.x": "BAD old\none", "b.x": "" });
  expect(await check()).toContain("a.x:1:1 error: BAD old");
  const edited = await pi.tool("edit", { path: "a.x", edits: [{ oldText: "one", newText: "BAD new" }] });
  expect(edited.text).toMatch(/mock finds 1 new error:\na.x:2:1 error: BAD new$/);
  expect(await check("b.x")).toMatch(/^Doubtful: b.x: cargo check fails in a.x/);
  home.write("a.x", "");
  expect(await check(".")).toContain("2 files, no problems");
});

test("a server that can be asked is also listened to", async () => {
  const { check } = await startWithMock(["pulls"], { "a.x": "BAD" }, { route: { diagnosticsSettleMs: 800 } });
  expect(await check()).toContain("a.x:1:1 error: BAD");
});

test("references wait for loading, are asked again when dropped, and name what they leave out", async () => {
  const files = { "a.x": "tide", "b.x": "low(tide)", "c.x": "// tide\ntides" };
  const { pi } = await startWithMock(["rust-analyzer", "drops"], files);
  const { text } = await pi.useTool("lsp_navigate", references);
  expect(text).toContain("a.x:1:1  tide");
  expect(text).toContain('Doubtful: "tide" is also in b.x, left out');
});

test("a server that is still loading gives neither a clean file nor an empty list", async () => {
  const { pi, check } = await startWithMock(["rust-analyzer", "stuck"], { "a.x": "tide" }, { timeout: 1500 });
  expect(await check()).toMatch(/^(Doubtful|Not checked): a.x: .*still busy \(loading the project\)/m);
  expect(await pi.useTool("lsp_navigate", references)).toMatchObject({
    isError: true,
    text: expect.stringContaining("still busy"),
  });
});

test("what a server says is wrong with it takes the place of 'no problems'", async () => {
  const { check } = await startWithMock(["rust-analyzer", "unhealthy"], { "a.x": "" });
  expect(await check()).toMatch(/^Doubtful: a.x: mock says: Failed to load workspaces/);
});

test("a server that is silent about a clean file is made to say so", async () => {
  const { home, check } = await startWithMock(["dart", "unversioned"], { "a.x": "ok" });
  expect(await check()).toContain("1 file, no problems");
  home.write("a.x", "BAD");
  expect(await check()).toContain("1 file, 1 error");
});

test("a missing helper, a missing build file and a setting that turns checks off are doubts", () => {
  expect(doubtsOf("jdtls")).toEqual([expect.stringContaining("no build file")]);
  expect(doubtsOf("bash", { env: { PATH: "" } })).toEqual([expect.stringContaining("shellcheck")]);
  expect(doubtsOf("bash", { initialization: { bashIde: { shellcheckPath: process.execPath } } })).toEqual([]);
  const initialization = { json: { validate: { enable: false }, format: { enable: false } } };
  expect(doubtsOf("json", { initialization })).toEqual(["pi-lsp.json turns json.validate.enable off"]);
});

test("a server gets the settings that it needs along with the user's", () => {
  const told = (name, initialization, section) =>
    sectionOf(settingsOf({ route: { ...builtIn(name), initialization } }).settings, section);
  expect(told("json", { json: { schemas: [] } }, "json")).toEqual({ validate: { enable: true }, schemas: [] });
  expect(told("rust-analyzer", { check: { command: "clippy" } }, "rust-analyzer.check.command")).toBe("clippy");
});
