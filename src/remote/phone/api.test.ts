import { existsSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cast, hang } from "../../../test/harness/children.ts";
import { call, lacks, makeHome, serve, startPi, Terminal, until } from "../../../test/harness/index.ts";
import { invitationIn, PHONE_SETTINGS, Phone } from "../../../test/harness/phone.ts";

async function startPaired(options = {}) {
  const started = await startPi({ settings: PHONE_SETTINGS, ...options });
  return { ...started, phone: await Phone.start(started.pi) };
}

/** Unlike fetch, this can send the Host header of a proxy, and leaves the body unread. */
function send(url, headers, body) {
  return new Promise((resolve, reject) =>
    request(url, { method: body ? "POST" : "GET", headers, agent: false }, resolve)
      .on("error", reject)
      .end(body && JSON.stringify(body)),
  );
}

test("it is off until switched on, and says why it cannot start", async () => {
  const plain = await startPi();
  const { commands } = await plain.pi.send({ type: "get_commands" });
  expect(commands.map(({ name }) => name)).not.toContain("tunnel");

  const { port } = new URL(await serve(() => {}));
  const { pi, home } = await startPi({ settings: PHONE_SETTINGS, env: { PI_TUNNEL_PORT: port } });
  expect(await pi.command("/px:tunnel status")).toContain("The tunnel is off");
  expect(await pi.command("/tunnel pair")).toContain("/tunnel on starts it");
  expect(await pi.command("/tunnel on")).toContain(`port ${port}: it is in use`);
  expect(await pi.command("/tunnel up")).toContain("on | off | status | pair");
  expect((await home.print("/tunnel on")).stderr).toContain("without -p");
});

test("nothing is readable before pairing, and a browser's cookie works only from the page", async () => {
  const { pi } = await startPi({ settings: PHONE_SETTINGS });
  const { url, code } = invitationIn(await pi.command("/tunnel on"));
  const status = async (path, headers, body) => (await send(`${url}/api/v1${path}`, headers, body)).statusCode;
  for (const path of ["/session", "/events", "/view", "/status", "/history/a", "/entries/a"])
    expect(await status(path)).toBe(401);
  for (const path of ["/prompts", "/abort", "/answers"]) expect(await status(path, {}, {})).toBe(401);
  expect((await send(url, { host: "other.example.com" })).statusCode).toBe(403);
  expect(await status("/pair", {}, { code })).toBe(403);
  expect(await status("/pair", { origin: "https://other.example.com" }, { code })).toBe(403);

  const page = { host: "box.tail1.ts.net", origin: "https://box.tail1.ts.net" };
  const paired = await send(`${url}/api/v1/pair`, page, { code });
  const [cookie, ...attributes] = paired.headers["set-cookie"][0].split("; ");
  expect(cookie).toMatch(/^tunnel_session=/);
  expect(attributes).toEqual(expect.arrayContaining(["HttpOnly", "Secure", "SameSite=Strict"]));
  expect(Object.keys(paired.headers).join()).not.toContain("access-control");
  expect(await status("/session", { host: page.host, cookie })).toBe(200);
  const keyed = { cookie, "idempotency-key": "12345678" };
  expect(await status("/abort", { ...keyed, host: page.host }, {})).toBe(403);
  expect(await status("/abort", { ...keyed, ...page, origin: "https://other.tail1.ts.net" }, {})).toBe(403);
  expect(await status("/abort", { ...keyed, ...page }, {})).toBe(202);
  expect(await pi.command("/tunnel")).toContain("1 device paired");
});

test("a prompt runs once however often it is sent, and its events follow the snapshot in order", async () => {
  const { pi, phone, model, home } = await startPaired({ files: { "a.txt": "one" } });
  const events = await phone.stream("/events");
  model.script(call("read", { path: "a.txt" }), "It says one.");
  for (let count = 0; count < 2; count++) {
    const response = await phone.request("/prompts", { text: "Read it", mode: "normal" }, "same-key");
    expect([response.status, await response.json()]).toEqual([202, { accepted: true }]);
  }
  await pi.waitFor("agent_settled");
  await until(() => events.some(({ event }) => event === "agent_end"));
  expect(model.requests).toHaveLength(2);

  const session = await phone.json("/session");
  expect(session).toMatchObject({ version: 1, cwd: home.project, busy: false, branchId: session.entries.at(-1).id });
  expect(session.entries.at(-1).message.content[0].text).toBe("It says one.");
  const [snapshot, ...rest] = events;
  expect(snapshot).toMatchObject({ event: "snapshot", data: { version: 1, sessionId: session.sessionId } });
  for (const [index, { event, id, data }] of rest.entries()) {
    const seq = snapshot.data.seq + index + 1;
    expect({ id, ...data }).toMatchObject({ id: `${seq}`, seq, kind: event, sessionId: session.sessionId });
  }
  const pairs = ["agent", "turn", "message", "tool_execution"].flatMap((name) => [`${name}_start`, `${name}_end`]);
  expect(new Set(rest.map(({ event }) => event))).toEqual(new Set([...pairs, "message_update"]));
});

test("a bad request says what is wrong with it", async () => {
  const { phone, model } = await startPaired();
  await phone.request("/abort", {}, "used-key");
  for (const [body, key, why] of [
    [{ text: "a" }, "short", "Idempotency-Key"],
    [{ text: "a" }, "used-key", "another request"],
    [{ text: " " }, undefined, "empty"],
    [{ text: "a", mode: "now" }, undefined, "normal, followUp, steer"],
    [{ text: "a".repeat(12_001) }, undefined, "12000"],
    [{ text: "é".repeat(9000) }, undefined, "16 KiB"],
    [[], undefined, "object"],
  ]) {
    const response = await phone.request("/prompts", body, key);
    expect([response.status, (await response.json()).error]).toEqual([400, expect.stringContaining(why)]);
  }
  expect(model.requests).toEqual([]);
});

test("a body that a proxy sends in chunks is read, up to the same limit", async () => {
  const { phone } = await startPaired();
  const headers = {
    authorization: `Bearer ${phone.token}`,
    "idempotency-key": "12345678",
    "transfer-encoding": "chunked",
  };
  const status = async (text) => (await send(`${phone.url}/api/v1/prompts`, headers, { text })).statusCode;
  expect([await status("é".repeat(9000)), await status("Hello")]).toEqual([400, 202]);
});

test("while Pi is busy, a steer goes first, a follow-up waits, a normal prompt fails, and abort stops it", async () => {
  const { pi, phone, model } = await startPaired();
  const first = Promise.withResolvers();
  model.script(() => first.promise, "Steered.", hang);
  await phone.json("/prompts", { text: "Begin" });
  await until(() => model.requests.length === 1);
  expect((await phone.request("/prompts", { text: "Now", mode: "normal" })).status).toBe(400);
  await phone.json("/prompts", { text: "Later", mode: "followUp" });
  await phone.json("/prompts", { text: "Turn left", mode: "steer" });
  expect((await phone.json("/status")).queued.map(({ text }) => text)).toEqual(["Later", "Turn left"]);
  first.resolve("Begun.");
  await until(() => model.requests.length === 3);
  expect(model.requests.map(({ last }) => last)).toEqual(["Begin", "Turn left", "Later"]);
  await phone.json("/abort", {});
  expect(await pi.waitFor("agent_settled")).toMatchObject({ aborted: true });
  expect(await phone.json("/status")).toMatchObject({ busy: false, queued: [] });
});

test("devices outlive /reload and a new session; off revokes them", async () => {
  const reloader = 'export default (pi) => pi.registerCommand("again", { handler: (_args, ctx) => ctx.reload() });';
  const { pi, phone, model, home } = await startPaired({ files: { "again.ts": reloader }, args: ["-e", "again.ts"] });
  const events = await phone.stream("/events");
  const { sessionId } = await phone.json("/session");
  await pi.command("/again");
  await pi.send({ type: "new_session" });
  const next = await phone.json("/session");
  expect(next.sessionId).not.toBe(sessionId);
  await until(() => events.some(({ event, data }) => event === "resync" && data.sessionId === next.sessionId));
  model.script(call("use_tool", { tool: "ask_user", args: { questions: [{ question: "Why?" }] } }));
  await phone.json("/prompts", { text: "Still there?" });
  await phone.answer("Type an answer", "Because.");
  await pi.waitFor("agent_settled");
  expect(model.requests.at(-1).last).toContain("Answer: Because.");

  expect(await pi.command("/tunnel off")).toContain("revoked");
  await expect(phone.request("/session")).rejects.toThrow();
  const { url } = invitationIn(await pi.command("/tunnel on"));
  expect((await send(`${url}/api/v1/session`, { authorization: `Bearer ${phone.token}` })).statusCode).toBe(401);

  home.write(join(home.agentDir, "rig.json"), {});
  await pi.command("/again");
  await expect(fetch(url)).rejects.toThrow();
});

test("a child's question reaches the phone, which also lists agents and processes", async () => {
  const { pi, phone, model } = await startPaired();
  await pi.command("/perm yolo");
  const asking = call("use_tool", {
    tool: "ask_user",
    args: { questions: [{ question: "A\u202eB?", options: ["A"] }] },
  });
  const script = cast(model, ({ last }) => (last.includes("Answer") ? "Thanks." : asking));
  script.main(
    call("proc", { action: "run", name: "server", command: "sleep 600" }),
    call("task", { task: "Find out", name: "scout", async: false }),
  );
  await phone.json("/prompts", { text: "Go" });
  const question = await phone.waitForQuestion();
  expect(question).toMatchObject({ asker: "scout", body: "A\\u{202e}B?" });
  expect((await phone.json("/status")).jobs).toMatchObject([
    { kind: "agent", name: "scout", state: "running" },
    { kind: "process", name: "server", detail: "sleep 600" },
  ]);
  expect((await phone.request("/answers", { id: question.id, choice: "9" })).status).toBe(400);
  await phone.json("/answers", { id: question.id });
  await until(() => script.requestsOf("scout")[1]?.last.includes("closed this question"));
});

test("a reply that cannot be rendered shows as text, and spoils no other", async () => {
  const { pi, phone, model } = await startPaired();
  model.script(`${">".repeat(20_000)} <deep>`, "**Fine**");
  await pi.prompt("One");
  await pi.prompt("Two");
  const events = await phone.stream("/view");
  const { items } = (await until(() => events.find(({ event }) => event === "transcript"))).data;
  expect([items[1].html, items[3].html]).toEqual([
    expect.stringContaining("&#60;deep&#62;"),
    "<p><strong>Fine</strong></p>\n",
  ]);
});

test("a client that stops reading is not queued for, and is told to catch up", async () => {
  const { pi, phone, model } = await startPaired({ model: { contextWindow: 100_000_000 } });
  const headers = { authorization: `Bearer ${phone.token}` };
  const [stalled, keen] = [await send(`${phone.url}/api/v1/events`, headers), await phone.stream("/events")];
  model.fallback = () => "word ".repeat(10_000);
  for (let turn = 0; turn < 30; turn++) await pi.prompt("More");
  let received = "";
  stalled.on("data", (chunk) => {
    received += chunk;
  });
  await until(() => received.includes('"slow_client"'));
  expect(received.match(/^event: /gm).length).toBeLessThan(keen.length * 0.75);

  model.script("word ".repeat(60_000));
  await pi.prompt("Much more");
  await until(() => keen.some(({ data }) => data.data?.reason === "event_too_large"));
  const late = await phone.stream("/events");
  expect((await until(() => late[0])).event).toBe("snapshot_omitted");
  for (let open = 3; open < 32; open++) await phone.stream("/events");
  expect((await phone.request("/view")).status).toBe(503);
});

test.skipIf(lacks("tmux"))("under tmux, a QR code shows, and the first answer closes the other screen", async () => {
  const home = await makeHome({ settings: PHONE_SETTINGS, files: { "bin/tailscale": "" } });
  home.write("bin/tailscale", `#!/bin/sh\necho '{"Self":{"DNSName":"box.tail1.ts.net."}}'`);
  await home.exec("chmod", ["+x", "bin/tailscale"]);
  home.env.PATH = `${home.path("bin")}:${home.env.PATH}`;
  const terminal = await Terminal.start(home, { args: ["--perm", "paranoid"] });
  await terminal.submit("/tunnel on");
  const screen = await terminal.waitFor("Pairing code");
  expect(screen).toContain("Open https://box.tail1.ts.net");
  expect(screen).toContain("█ ▄▄▄▄▄ █");
  const phone = await Phone.pair(invitationIn(screen));

  home.model.script(call("bash", { command: "touch one" }), call("bash", { command: "touch two" }), "Finished.");
  await phone.json("/prompts", { text: "Make them" });
  await terminal.waitFor("esc closes");
  expect((await phone.answer("Yes, once")).body).toBe("touch one");
  await terminal.waitFor(/touch two[^$]*esc closes/);
  const second = await phone.waitForQuestion();
  terminal.press("Escape");
  await until(async () => (await phone.json("/status")).question === null);
  expect((await phone.request("/answers", { id: second.id, choice: "once" })).status).toBe(409);
  expect([existsSync(home.path("one")), existsSync(home.path("two"))]).toEqual([true, false]);
});
