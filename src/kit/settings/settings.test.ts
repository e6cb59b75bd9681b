import { join } from "node:path";
import { Type } from "typebox";
import { expect, test, vi } from "vitest";
import { makeHome, startPi } from "../../../test/harness/index.ts";
import { features as shipped } from "../../index.ts";
import { defineFeature } from "../feature.ts";
import { accept } from "./consent.ts";
import { Settings } from "./settings.ts";

const features = [
  defineFeature({
    id: "lamp",
    summary: "",
    defaults: { watts: 40, program: "" },
    schema: () => ({ watts: Type.Number({ minimum: 1 }), program: Type.String() }),
    safeInProject: { watts: true },
    setup() {},
  }),
  defineFeature({ id: "lock", summary: "", failsClosed: true, defaults: {}, schema: () => ({}), setup() {} }),
  defineFeature({ id: "radio", summary: "", optIn: true, defaults: {}, schema: () => ({}), setup() {} }),
];

async function load(user, project) {
  const home = await makeHome({ files: project ? { ".pi/rig.json": JSON.stringify(project) } : {} });
  const path = join(home.agentDir, "rig.json");
  if (user !== undefined) home.write(path, user);
  vi.stubEnv("PI_CODING_AGENT_DIR", home.agentDir);
  return { home, path, settings: new Settings(features, home.project) };
}

test("a BOM, CRLF, comments and trailing commas read as the clean file does", async () => {
  const { settings } = await load('\uFEFF// mine\r\n{\r\n  "lamp": { "watts": 60, /* bright */ },\r\n}\r\n');
  expect(settings.problems).toEqual([]);
  expect(settings.of("lamp")).toEqual({ enabled: true, watts: 60, program: "" });
  expect(settings.isEnabled("radio")).toBe(false);
});

test.each([
  ['{ "lamp": { "watts": "60" } }', /"lamp.watts" must be number, but is "60"/],
  ['{ "lamp": { "wats": 60 } }', /"lamp.wats" is not a setting. Use one of enabled, watts, program/],
  ['{ "Lamp": {} }', /"Lamp" is not a feature. Write "lamp"/],
  ['{ "lamp": false }', /"lamp" must be an object/],
  ['{\n"lamp": { "watts": 60 \n', /line 3 is not valid JSON/],
  ['{ "version": 2, "lamp": { "watts": 60 } }', /Update pi-rig/],
  ["[]", /one JSON object/],
  [Buffer.from("\uFEFF{}", "utf16le"), /save it as UTF-8/],
])("%s names its file and its fault, and leaves the default", async (text, message) => {
  const { settings, path } = await load(text);
  expect(settings.problemsOf("lamp")).toEqual([expect.stringMatching(message)]);
  expect(settings.problemsOf("lamp")[0]).toContain(path);
  expect(settings.of("lamp").watts).toBe(40);
});

test("a project's risky values wait for consent, and again once they change", async () => {
  const project = { lamp: { watts: 5, program: "x" }, lock: { enabled: false }, radio: { enabled: true } };
  const { settings, home } = await load(undefined, project);
  const state = () => [
    settings.of("lamp").watts,
    settings.of("lamp").program,
    settings.isEnabled("lock"),
    settings.isEnabled("radio"),
  ];
  expect(state()).toEqual([5, "", true, false]);

  await accept(settings.path("project"), JSON.stringify(settings.sensitive));
  settings.load();
  expect(state()).toEqual([5, "x", false, true]);

  home.write(".pi/rig.json", { ...project, lamp: { watts: 5, program: "y" } });
  settings.load();
  expect(state()).toEqual([5, "", true, false]);
  expect(settings.awaitsConsent).toBe(true);
});

test("the features that a project switches off are named once at the start", async () => {
  const off = { enabled: false };
  const files = { ".pi/rig.json": JSON.stringify({ rewind: off, workflow: off, notes: off }) };
  const { pi } = await startPi({ files, settings: { notes: off } });
  await pi.command("/rig list");
  const notices = pi.notices.filter((notice) => notice.includes("switches off"));
  expect(notices).toEqual([expect.stringMatching(/off (rewind, workflow|workflow, rewind) in/)]);
});

test("saving keeps comments, updates the live object, and loses no concurrent change", async () => {
  const { settings, home, path } = await load('{\n\t// why\n\t"lamp": {\n\t\t"watts": 60 // bright\n\t}\n}\n');
  const live = settings.of("lamp");
  await Promise.all([settings.save(["lamp", "watts"], 75), settings.save(["radio", "enabled"], true)]);
  expect(home.read(path)).toMatch(/\/\/ why[\s\S]*"watts": 75 \/\/ bright/);
  expect([live.watts, settings.isEnabled("radio")]).toEqual([75, true]);
});

test("saving refuses to edit a file that does not parse", async () => {
  const { settings, home, path } = await load('{ "lamp": ');
  await expect(settings.save(["lamp", "watts"], 75)).rejects.toThrow(/not valid JSON.*unchanged/);
  expect(home.read(path)).toBe('{ "lamp": ');
});

test.each([
  ["agents", "maxRunning", 2],
  ["agents", "maxDepth", 2],
  ["proc", "maxProcesses", 2],
  ["proc", "logBytes", 100_000],
  ["fetch", "timeoutSeconds", 10],
  ["http", "timeoutSeconds", 10],
  ["lsp", "idleMinutes", 2],
  ["workflow", "checkTimeoutSeconds", 10],
])("without consent, a project can lower %s.%s and cannot raise it", async (id, key, own) => {
  const applied = async (value) => {
    const { home } = await load({ [id]: { [key]: own } }, { [id]: { [key]: value } });
    const settings = new Settings(shipped, home.project);
    return [settings.of(id)[key], settings.awaitsConsent];
  };
  expect([await applied(own / 2), await applied(own * 2)]).toEqual([
    [own / 2, false],
    [own, true],
  ]);
});
