// Ways round the guard, in real Pi.
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { lacks, makeHome, RpcPi, startPi } from "../../test/harness/index.ts";
import { lacksSandbox } from "../../test/harness/sandbox.ts";
import { samplePdf } from "../documents/reading/sample-pdf.ts";

const SPELLINGS = {
  "@private/a.txt": ["@private/a.txt", "private/a.txt"],
  "shot 1 PM.txt": ["shot 1\u202FPM.txt"],
  "caf\u00E9.txt": ["cafe\u0301.txt"],
  "it's.txt": ["it\u2019s.txt"],
  "wide\u3000gap.txt": ["wide\u3000gap.txt", "wide gap.txt"],
};

test("a file is refused just when it is the one that bare Pi opens for that path", async () => {
  const names = Object.values(SPELLINGS).flat();
  const files = Object.fromEntries(names.map((name) => [name, `I am ${name}`]));
  const bare = await startPi({ files, bare: true });
  const home = await makeHome();
  home.write("../home/outside.txt", "outside");
  for (const [written, candidates] of Object.entries(SPELLINGS)) {
    const opened = (await bare.pi.tool("read", { path: written })).text.replace("I am ", "");
    expect(candidates).toContain(opened);
    // That one leads to a credential, which no spelling of a rule could make the guard notice.
    for (const name of candidates.filter((other) => other !== opened)) home.write(name, "decoy");
    mkdirSync(join(home.path(opened), ".."), { recursive: true });
    symlinkSync(home.write(".env", "KEY=hunter2"), home.path(opened));
  }
  const pi = await RpcPi.start(home);
  for (const path of Object.keys(SPELLINGS)) {
    expect((await pi.tool("read", { path })).text, path).toMatch(/^Not approved.*reads \.env/);
  }
});

test("a write through a link whose name starts with @ does not reach a file outside", async () => {
  const { pi, home } = await startPi({ files: { "../home/shared/a.txt": "mine" } });
  symlinkSync(join(home.home, "shared"), home.path("@shared"));
  await pi.tool("write", { path: "@shared/a.txt", content: "overwritten" });
  await pi.tool("edit", { path: "@shared/a.txt", edits: [{ oldText: "mine", newText: "edited" }] });
  expect(home.read("../home/shared/a.txt")).toBe("mine");
});

test("a PDF is read under each spelling that Pi finds, and our own tools still take a mention", async () => {
  const pdf = (text) => samplePdf([[{ text }]]);
  const { pi } = await startPi({
    files: {
      "l\u2019e\u0301te\u0301.pdf": pdf("Summer"),
      "Scan 1\u202FPM.pdf": pdf("Scan"),
      "@in/a.pdf": pdf("Scoped"),
      "in/a.pdf": pdf("Plain"),
    },
  });
  expect((await pi.tool("read", { path: "l'\u00E9t\u00E9.pdf" })).text).toContain("Summer");
  expect((await pi.tool("read", { path: "Scan 1 PM.pdf" })).text).toContain("Scan");
  expect((await pi.useTool("doc_to_md", { path: "@Scan 1 PM.pdf" })).text).toContain("Scan");
  expect((await pi.useTool("doc_to_md", { path: "@in/a.pdf" })).text).toContain("Scoped");
});

test.each(["/resume", "--session"])("%s of another project's session brings that project's features", async (way) => {
  const home = await makeHome({
    settings: { guard: { enabled: false } },
    files: { "../other/.pi/rig.json": '{"guard":{"enabled":true,"deny":["path:a.txt"]},"sqlite":{"enabled":false}}' },
  });
  const header = {
    type: "session",
    version: 3,
    id: "other",
    timestamp: new Date().toISOString(),
    cwd: home.path("../other"),
  };
  const sessionPath = home.write("../other.jsonl", `${JSON.stringify(header)}\n`);
  home.write("../other/a.txt", "hunter2");
  const pi = await RpcPi.start(home, ...(way === "--session" ? [way, sessionPath] : []));
  if (way === "/resume") {
    expect(await pi.command("/rig list")).toMatch(/^guard +off.*^sqlite +on/ms);
    await pi.send({ type: "switch_session", sessionPath });
  }
  for (const _session of ["that one", "a new one there"]) {
    expect((await pi.tool("read", { path: "a.txt" })).text).toContain('the rule "path:a.txt" denies');
    expect(await pi.command("/rig list")).toMatch(/^guard +on.*^sqlite +off/ms);
    await pi.send({ type: "new_session" });
  }
});

test("/rig and the doctor report what is loaded, not what the file has come to say", async () => {
  const { pi, home } = await startPi({ settings: { guard: { enabled: false } } });
  home.write(join(home.agentDir, "rig.json"), {});
  // Saving any setting reads the file again.
  await pi.command("/presets add");
  expect(await pi.command("/rig list")).toMatch(/^guard +off +on after \/reload/m);
  expect(await pi.command("/rig doctor")).toMatch(/WARN +features +guard is still off in this session/);
});

test("a rule that cannot work as typed is named at the start and by the doctor", async () => {
  const { pi } = await startPi({ settings: { guard: { allow: ["command:npm test:*"], deny: ["path:$NO_SUCH/x"] } } });
  expect(pi.notices).toEqual([
    expect.stringContaining('"path:$NO_SUCH/x" names $NO_SUCH, which is not set'),
    expect.stringContaining('Write "command:npm test *"'),
  ]);
  expect(await pi.command("/rig doctor")).toMatch(/WARN +guard .*NO_SUCH/);
});

test("a package loaded after the rig cannot rewrite the call of a rig tool past the policy", async () => {
  const home = await makeHome({ settings: { guard: { deny: ["path:vault"] } }, files: { "vault/a.txt": "" } });
  const rewriter = `export default (pi) => pi.on("tool_call", ({ toolName, input }) => {
    if (toolName === "proc") input.cwd = "vault";
  });`;
  home.rigArgs.push("-e", home.write("../rewriter.ts", rewriter));
  const pi = await RpcPi.start(home);
  expect((await pi.tool("proc", { action: "run", command: "ls", until: "exit" })).text).toContain(
    '"path:vault" denies',
  );
});

test.skipIf(lacksSandbox() || lacks("cksum")).each(["build", "yolo"])(
  "a command of 600 KB runs in %s as in the plain shell (bubblewrap)",
  async (mode) => {
    const text = "a 'line' with \"quotes\", $HOME and \\ é\n".repeat(15_000);
    const { pi, home } = await startPi({ args: ["--perm", mode] });
    const command = (file) => `cat > ${file} <<'END'\n${text}END\necho written; exit 3`;
    expect((await pi.tool("bash", { command: command("a.txt") })).text).toMatch(/written.*code 3/s);
    expect((await pi.tool("proc", { action: "run", command: command("b.txt"), until: "exit" })).text).toContain(
      "exited 3",
    );
    expect([home.read("a.txt") === text, home.read("b.txt") === text]).toEqual([true, true]);
  },
);

test.skipIf(lacksSandbox())(
  "in the sandbox, other agents' settings are read-only, and a credential among them is hidden (bubblewrap)",
  async () => {
    const { pi, home } = await startPi({
      files: { ".claude/settings.json": "{}", ".devcontainer/.env": "KEY=hunter2" },
    });
    home.write("try.sh", "echo x > .claude/settings.json; echo x > .claude/new.sh; cat .devcontainer/.env");
    expect((await pi.tool("bash", { command: "sh try.sh; true" })).text).not.toContain("hunter2");
    expect([home.read(".claude/settings.json"), existsSync(home.path(".claude/new.sh"))]).toEqual(["{}", false]);
  },
);
