import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { packagePath } from "../src/kit/storage/paths.ts";
import { call, lacks, makeHome, RpcPi, startPi, Terminal } from "./harness/index.ts";

/** A second rig, loaded from source, whose features the test writes. */
async function homeWithFeatures(source, options = {}) {
  const home = await makeHome({ ...options, bare: true });
  const entry = `
    import { Type } from "typebox";
    import { loadFeatures } from "${packagePath("src/kit/load.ts")}";
    import { useTool } from "${packagePath("src/rig/use-tool/index.ts")}";
    const feature = (id, setup, more) => ({ id, summary: "", defaults: {}, schema: () => ({}), setup, ...more });
    export default loadFeatures([${source}, useTool]);`;
  home.rigArgs.push("-e", home.write(join(home.root, "features.ts"), entry));
  return home;
}

const ECHO = `feature("echo", (pi, kit) => {
  kit.addTool({ name: "echo", label: "", description: "Repeats a word.", signature: "{word}", aliases: ["old_echo"],
    parameters: Type.Object({ word: Type.String() }), effects: () => [],
    execute: async (_id, { word }) => ({ content: [{ type: "text", text: word }] }) });
  pi.on("tool_call", ({ toolName, input }) => toolName === "echo" && input.word === "no" ? { block: true, reason: "Gated." } : undefined);
})`;

describe("features", () => {
  test("one that throws is reported, and the rest load", async () => {
    const pi = await RpcPi.start(
      await homeWithFeatures(`feature("broken", () => { throw new Error("Bang."); }), ${ECHO}`),
    );
    expect((await pi.useTool("echo", { word: "hi" })).text).toBe("hi");
    expect(pi.notices).toEqual(['pi-rig could not load "broken": Bang.']);
  });

  test("if one that fails closed throws, tool calls are refused", async () => {
    const home = await homeWithFeatures(`feature("lock", () => { throw new Error("Bang."); }, { failsClosed: true })`);
    const result = await (await RpcPi.start(home)).tool("bash", { command: "echo ran" });
    expect(result).toMatchObject({ isError: true, text: expect.stringContaining("Tool calls are refused") });
  });
});

describe("the path of a call", () => {
  const STEPS = `feature("steps", (pi, kit) => {
    const seen = [];
    for (const phase of ["allowed", "guard", "refuse", "rewrite"]) {
      kit.onCall(phase, ({ input, effects }) => {
        seen.push(phase + " " + effects[0].path);
        if (phase === "rewrite") input.path = input.path.replace("old", "new");
        if (phase === "refuse" && input.path === "thrown") throw new Error("Bang.");
      });
      kit.onResult(phase, ({ input }, { content }) => {
        if (input.path === phase) throw new Error("Bang.");
        return { content: [...content, { type: "text", text: phase === "allowed" ? seen.splice(0).join() : phase }] };
      });
    }
  })`;

  test("goes by phase, finds the effects again after a rewrite, and fails closed", async () => {
    const files = { new: "the text", thrown: "the text", guard: "the text", rewrite: "the text" };
    const pi = await RpcPi.start(await homeWithFeatures(STEPS, { files }));
    const read = async (path) => (await pi.tool("read", { path })).text;
    expect(await read("old")).toBe("the text\nrewrite\nrefuse\nguard\nrewrite old,refuse new,guard new,allowed new");
    expect(await read("thrown")).toBe("Bang.");
    expect(await read("guard")).toMatch(/^pi-rig's steps failed on this result: Bang\. The result is withheld\./);
    expect(await read("rewrite")).toMatch(/^the text\npi-rig's steps failed on this result: Bang\./);
  });
});

describe("use_tool", () => {
  test("a tool's own complaint about its arguments carries the schema, and its other errors do not", async () => {
    const pi = await RpcPi.start(await makeHome());
    expect((await pi.useTool("sqlite", { sql: "select 1" })).text).toMatch(/^Give either.*Schema of args/s);
    const failed = await pi.useTool("sqlite", { memory: true, sql: "select * from nothing" });
    expect(failed).toMatchObject({ isError: true, text: expect.not.stringContaining("Schema") });
  });

  test("reaches a rare tool as itself, and only an error about the arguments carries its schema", async () => {
    const home = await homeWithFeatures(ECHO);
    const pi = await RpcPi.start(home);
    expect((await pi.useTool("old_echo", { word: "a" })).text).toBe("a");
    expect((await pi.tool("use_tool", { tool: "echo", word: "b" })).text).toBe("b");
    expect((await pi.useTool("echo", '{"word":"c"}')).text).toBe("c");
    expect(await pi.useTool("echo", { word: "no" })).toMatchObject({ isError: true, text: "Gated." });
    expect((await pi.useTool("echo", { word: "no", misspelt: 1 })).text).toContain("Schema of args");
    expect(await pi.useTool("echo")).toMatchObject({
      isError: true,
      text: expect.stringContaining('"required":["word"]'),
    });
    expect((await pi.useTool("eco")).text).toContain("Use one of: echo.");
    const [first] = home.model.requests;
    expect(first.toolNames).toEqual(["read", "bash", "edit", "write", "use_tool"]);
    expect(first.body.tools.at(-1).function.description).toContain("\necho {word}");
  });

  test.each([
    [{ tools: { direct: ["echo"] } }, []],
    [{ tools: { enabled: false } }, []],
    [{}, ["--tools", "read,echo"]],
  ])("with %j and %j, the rare tool is declared outright", async (settings, args) => {
    const home = await homeWithFeatures(ECHO, { settings });
    home.model.script(call("echo", { word: "direct" }));
    await home.print(...args, "Go");
    expect(home.model.requests[0].toolNames).not.toContain("use_tool");
    expect(home.model.requests[1].last).toBe("direct");
  });
});

test("a tool, flag or command that another package owns is left to it, with a doctor note", async () => {
  const home = await makeHome();
  const other = `export default (pi) => {
    pi.registerFlag("net", { type: "string" });
    pi.registerCommand("rig", { handler: async () => {} });
    pi.registerTool({ name: "fetch", label: "", description: "Theirs.", parameters: { type: "object" },
      execute: async () => ({ content: [{ type: "text", text: "theirs " + pi.getFlag("net") }] }), annotations: { readOnlyHint: true, openWorldHint: false } });
  };`;
  const pi = await RpcPi.start(home, "-e", home.write(join(home.root, "other.js"), other), "--net", "their-value");
  expect((await pi.tool("fetch")).text).toBe("theirs their-value");
  await pi.send({ type: "prompt", message: "/aili-doctor" });
  await expect
    .poll(() => pi.notices.join("\n"), { timeout: 45_000 })
    .toMatch(/WARN +names +the tool fetch is left to .*other\.js; --net is left to .*ours is \/rig:1/);
});

test("Pi's documentation block becomes a pointer, unless PI_NO_REFLECTION is off", async () => {
  const [moved, kept] = [await makeHome(), await makeHome({ env: { PI_NO_REFLECTION: "No" } })];
  await Promise.all([moved.print("Hi"), kept.print("Hi")]);
  expect(moved.model.requests[0].system).not.toContain("Pi documentation (read only");
  expect(kept.model.requests[0].system).toContain("Pi documentation (read only");
});

describe("the doctor", () => {
  test("passes a healthy install, also under its hidden alias", async () => {
    const home = await makeHome();
    const [cli, alias] = await Promise.all([home.cli(["doctor", "--json"]), home.print("/aili-doctor --json")]);
    for (const { code, stdout } of [cli, alias]) {
      const report = JSON.parse(stdout);
      expect(report.results.filter(({ status }) => !["PASS", "SKIP"].includes(status))).toEqual([]);
      expect({ code, status: report.status }).toEqual({ code: 0, status: "PASS" });
    }
    expect(home.model.requests).toEqual([]);
    const { commands } = await (await RpcPi.start(home)).send({ type: "get_commands" });
    expect(commands.map(({ name }) => name)).not.toContain("aili-doctor");
  });

  test("exits 1 on an error, with evidence and a remedy", async () => {
    const home = await makeHome({ settings: { tools: { direct: "fetch" } } });
    home.write(join(home.agentDir, "rig"), "a file where a folder belongs");
    const { code, stdout } = await home.cli(["doctor"]);
    expect(code).toBe(1);
    expect(stdout).toMatch(/ERROR +settings +.*rig\.json: "tools.direct" must be array.*\n +→ Correct the file/);
    expect(stdout).toMatch(/ERROR +state +EEXIST/);
  });
});

describe("/rig", () => {
  test.skipIf(lacks("tmux"))("switches a feature off, keeping the user's comments (tmux)", async () => {
    const home = await makeHome({ settings: '{\n  // keep me\n  "keys": {}\n}\n' });
    const terminal = await Terminal.start(home, { columns: 80, rows: 24 });
    await terminal.submit("/rig");
    await terminal.waitFor("closing saves");
    terminal.type("fetch");
    await terminal.waitFor(/→ fetch +on +~\d+ tokens/);
    terminal.press("Enter");
    await terminal.waitFor(/fetch +off/);
    terminal.press("Escape");
    await terminal.waitFor("Reloaded");
    expect(home.read(join(home.agentDir, "rig.json"))).toMatch(/\/\/ keep me[\s\S]*"fetch": \{\s+"enabled": false/);
    await terminal.submit("Hello there");
    await terminal.waitFor("Done.");
    expect(home.model.requests[0].toolNames).not.toContain("fetch");
  });

  test("trust applies a project's settings only after a yes", async () => {
    const { pi } = await startPi({
      files: { ".pi/rig.json": '{ "keys": { "bindings": { "panels.next": "ctrl+alt+j" } } }' },
    });
    expect(pi.notices.join()).toContain("/rig trust");
    pi.onDialog = () => "No";
    await pi.command("/rig trust");
    expect(await pi.command("/rig keys")).toMatch(/alt\+p +panels.next/);
    pi.onDialog = () => "Yes";
    await pi.command("/rig trust");
    expect(pi.dialogs[1].title).toContain("ctrl+alt+j");
    expect(await pi.command("/rig keys")).toMatch(/ctrl\+alt\+j +panels.next/);
  });
});
