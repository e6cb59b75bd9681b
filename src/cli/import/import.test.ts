import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { makeHome } from "../../../test/harness/index.ts";

async function homeWith(agentFiles, options = {}) {
  const home = await makeHome(options);
  for (const [path, content] of Object.entries(agentFiles)) home.write(join(home.agentDir, path), content);
  const saved = () => JSON.parse(home.read(join(home.agentDir, "rig.json")).replace(/\/\/ .*/g, ""));
  const decisions = async (...commands) => {
    const { stdout } = await home.cli(["check", "--json"], commands.map((line) => JSON.stringify(line)).join("\n"));
    return stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).decision);
  };
  return { home, saved, decisions };
}

test("it previews, then saves beside the user's own values, and leaves the other packs' files alone", async () => {
  const compact =
    '\uFEFF{\r\n // theirs\r\n "autoCooling": false, "protection": { "tools": ["b"], "protectTags": true },\r\n}';
  const settings = '{\n  // mine\n  "proc": { "logLines": 100 },\n  "context": { "protectTools": ["a"] }\n}';
  const { home, saved } = await homeWith(
    {
      "extensions/safe-mode/settings.json": { mode: "Smart", outerAccess: true },
      "aili-compact.jsonc": compact,
      "proc.json": { logLines: 9000, maxProcesses: 4, exitedCap: "many" },
    },
    { settings },
  );
  const preview = await home.cli(["import"]);
  expect(preview.stdout).toContain('guard.mode = "smart+"');
  expect(preview.stdout).toContain("No counterpart: protection.protectTags");
  expect(preview.stdout).toContain('"proc.logLines" stays 100, not 9000');
  expect(preview.stdout).toContain('"proc.exitedCap" must be integer');
  expect(home.read(join(home.agentDir, "rig.json"))).toBe(settings);

  expect(await home.cli(["import", "--yes"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("over 4 settings"),
  });
  expect(saved()).toEqual({
    guard: { mode: "smart+" },
    context: { autoCooling: false, protectTools: ["a", "b"] },
    proc: { logLines: 100, maxProcesses: 4 },
  });
  expect(home.read(join(home.agentDir, "rig.json"))).toContain("// mine");
  expect(home.read(join(home.agentDir, "aili-compact.jsonc"))).toBe(compact);
  expect((await home.cli(["import", "--yes"])).stdout).toContain("nothing new");
});

test("imported modes decide as they did", async () => {
  const permission = {
    bash: { "touch *": "allow", "*": "ask", "make *": "allow", "make clean": "deny" },
    skill: "ask",
  };
  const { home, saved, decisions } = await homeWith({
    "permission-mode/permission-mode.json": {
      defaultMode: "build",
      cycleOrder: ["default", "build", "yolo"],
      modes: { build: { label: "Mine", permission, sandbox: { denyRead: ["private"], allowWrite: [".", "/tmp"] } } },
    },
  });
  expect((await home.cli(["import", "-y"])).stdout).toContain(
    'modes.build.label, modes.build.permission.bash "touch *", modes.build.permission.skill "*"',
  );
  expect(saved().guard).toMatchObject({ mode: "my-build", cycle: ["reader", "my-build", "yolo+"] });
  expect(await decisions("make all", "make clean", "touch a", "cat private/a")).toEqual([
    "allow",
    "deny",
    "ask",
    "deny",
  ]);
});

test("a project's limits apply at once, and its allowlist waits for consent and is never widened", async () => {
  const files = {
    ".pi/memory/safe-mode/smart-allowlist.json": JSON.stringify({
      allow: ["rm *.tmp", "git status && rm -r tmp"],
      allowAny: ["make"],
    }),
    ".pi/permission-mode.json": JSON.stringify({ modes: { build: { permission: { bash: { "ls *": "deny" } } } } }),
  };
  const { home, decisions } = await homeWith({}, { files, settings: { guard: { mode: "smart" } } });
  const { stdout } = await home.cli(["import", "--yes"]);
  expect(stdout).toContain('"git status && rm -r tmp" (not one plain command)');
  expect(stdout).toContain("/rig trust");
  expect(JSON.parse(home.read(".pi/rig.json")).guard.allow).toEqual(["command:rm \\*.tmp", "command:make *"]);
  expect(await decisions("ls -l", "make all")).toEqual(["deny", "ask"]);
});

test("a damaged file is named and the others come over; a damaged rig.json stops it", async () => {
  const { home, saved } = await homeWith({});
  expect((await home.cli(["import", "--yes"])).stdout).toContain("No other pack's settings");
  expect(existsSync(join(home.agentDir, "rig.json"))).toBe(false);
  home.write(join(home.agentDir, "proc.json"), '{\n"logLines" 1 }');
  home.write(join(home.agentDir, "subagent.json"), { restrictedAgentPatterns: ["*-big"] });
  expect(await home.cli(["import", "--yes"])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/proc\.json\n +Not imported: line 2 is not valid JSON/),
  });
  expect(saved().agents).toEqual({ restricted: ["*-big"] });
  home.write(join(home.agentDir, "rig.json"), { agents: { restricted: "*-mine" } });
  expect(await home.cli(["import", "--yes"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Mend that first"),
  });
  expect(saved().agents).toEqual({ restricted: "*-mine" });
});

test("favourites, presets, focus, Zentui and the footer's names come over", async () => {
  const { home } = await homeWith({
    "space.dector-switch-thinking.json": { version: 1, favorites: ["Low", "high"] },
    "model-presets.json": [{ provider: "openrouter", model: "a/b", thinkingLevel: "high" }, { model: "x/y" }],
    "space.dector-focus-mode.json": { width: 120, bias: -25 },
    "status-bar.json": { displayMode: "legacy", modelAliases: { "a/b": "b" } },
    "rem-cyberdeck-zentui.json": { fixedEditor: { enabled: false } },
    "pi-quota-status/config.json": { version: 1, refreshIntervalMs: 60000, warningThreshold: 30 },
  });
  expect((await home.cli(["import", "--yes"])).stdout).toContain("No counterpart: fixedEditor");
  const { $schema: _schema, ...settings } = JSON.parse(home.read(join(home.agentDir, "rig.json")));
  expect(settings).toEqual({
    version: 1,
    thinking: { favourites: ["low", "high"] },
    presets: {
      list: [
        { model: "openrouter/a/b", effort: "high" },
        { model: "x/y", effort: "off" },
      ],
    },
    focus: { on: true, width: 120, bias: -25 },
    footer: { aliases: { "a/b": "b" } },
    look: { frame: true },
    quota: { refreshSeconds: 60, warningPercent: 30 },
  });
});
