import { expect, test } from "vitest";
import { startPi, until } from "../../../test/harness/index.ts";
import { features } from "../../index.ts";

const OTHER = `export default (pi) => {
  pi.registerTool({ name: "poke", label: "", description: "Theirs.", parameters: { type: "object" },
    execute: async () => ({ content: [{ type: "text", text: "ran" }] }) });
  const show = (ctx, channel) => pi.events.on(channel, (event) => ctx.ui.notify(channel + " " + JSON.stringify(event)));
  pi.on("session_start", (_event, ctx) => ["hub:answer", "hub:user-wait:changed"].map((name) => show(ctx, name)));
  pi.registerCommand("emit", { handler: async (args) => pi.events.emit(...JSON.parse(args)) });
  pi.registerCommand("ask-about-tools", { handler: async () => {
    const cap = pi.getAllTools().map(({ name }) =>
      ({ what: "perm:tool", data: { toolName: name, input: { path: "a.txt", command: "ls" } } }));
    pi.events.emit("hub:ask", { id: "tools", cap });
  } });
  pi.events.on("hub:request", ({ id, cap }) => {
    const results = cap.flatMap(({ what, data }) => {
      if (what === "perm:coffee" || data.toolName === "poke" || data.toolName === "read") return { what, action: "allow" };
      return data.command === "pwd" ? { what, action: "block", reason: "not today" } : [];
    });
    pi.events.emit("hub:reply", { id, from: "barista", results });
  });
};`;

const start = (settings = {}) =>
  startPi({ settings, files: { "other.js": OTHER, ".env": "KEY=1" }, args: ["-e", "other.js", "--perm", "smart"] });

async function answerTo(pi, id) {
  const line = await until(() => pi.notices.find((notice) => notice.startsWith(`hub:answer {"id":"${id}"`)));
  return JSON.parse(line.slice("hub:answer ".length)).results;
}

test("extensions ask for decisions and provide them over hub: events", async () => {
  const { pi } = await start();
  const emit = (...event) => pi.command(`/emit ${JSON.stringify(event)}`);
  const cap = [
    { what: "perm:shell", data: { command: "pwd" } },
    { what: "perm:io", data: { op: "read", path: ".env" } },
    { what: "perm:net", data: { toolName: "http", operation: "request", url: "https://a.test", method: "POST" } },
    { what: "perm:agent", data: { agents: ["scout"] } },
    { what: "perm:coffee" },
    { what: "perm:shell" },
  ];
  const actions = async (id, asked) => {
    await emit("hub:ask", { id, cap: asked });
    return (await answerTo(pi, id)).map(({ action }) => action).join(" ");
  };
  expect(await actions("alone", cap)).toBe("allow confirm confirm allow block block");
  await emit("hub:register", { id: "barista", caps: { provide: ["perm:coffee", "perm:shell", "perm:tool"] } });
  expect(await actions("together", cap.slice(0, 5))).toBe("block confirm confirm allow allow");

  expect((await pi.tool("bash", { command: "pwd" })).text).toContain("barista blocks it: not today");
  expect([(await pi.tool("poke")).text, pi.dialogs]).toEqual(["ran", []]);
  expect((await pi.tool("read", { path: ".env" })).isError).toBe(true);
  const waits = pi.notices.filter((notice) => notice.startsWith("hub:user-wait"));
  expect(waits).toEqual([expect.stringContaining('"count":1'), expect.stringContaining('"count":0')]);

  await emit("hub:unregister", { id: "barista" });
  await emit("hub:register", { id: "mute", caps: { provide: ["perm:shell"] } });
  expect((await pi.tool("bash", { command: "pwd" })).text).toMatch(/Not approved.*mute.*did not answer/);
});

test("every registered tool declares its effects, with every feature on", async () => {
  const { pi } = await start(Object.fromEntries(features.map(({ id }) => [id, { enabled: true }])));
  await pi.command("/ask-about-tools");
  const reasons = (await answerTo(pi, "tools")).map(({ reason }) => reason).join("\n");
  const undeclared = [...reasons.matchAll(/cannot tell what the tool (\S+) does/g)].map(([, name]) => name);
  // The guard has no parser for PowerShell, and `poke` shows that this test can tell.
  expect(undeclared.sort()).toEqual(["poke", "powershell"]);
});
