import { mkdirSync, readdirSync, rmdirSync, statSync } from "node:fs";
import { text as readText } from "node:stream/consumers";
import { expect, test } from "vitest";
import { makeHome, RpcPi, serve, startPi } from "../../../test/harness/index.ts";

const login = (key) => ({ scripted: { type: "api_key", key } });

test("logins are saved privately, switched between, and never lost or shown", async () => {
  const keys = [];
  const baseUrl = await serve((request, response) => {
    keys.push(request.headers.authorization);
    response.writeHead(400).end("{}");
  });
  const home = await makeHome({ model: { baseUrl } });
  const [auth, folder] = [`${home.agentDir}/auth.json`, `${home.agentDir}/auth-backups`];
  const stored = (name) => JSON.parse(home.read(`${folder}/${name}.json`));
  home.write(`${folder}/home.json`, `\ufeff${JSON.stringify(login("SECRET-home"), null, 2).replaceAll("\n", "\r\n")}`);
  home.write(`${folder}/broken.json`, '{"scripted": SECRET-broken');
  home.write(auth, login("SECRET-work"));
  const pi = await RpcPi.start(home);

  await pi.command("/auth-backup create work");
  expect([folder, `${folder}/work.json`].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
  expect(await pi.command("/auth-backup list")).toMatch(/^work +\d{4}-\d\d-\d\d \d\d:\d\d +scripted +\(in use\)/);
  expect(await pi.command("/auth-backup create work")).toContain("exists");
  expect(await pi.command("/auth-backup create ../auth")).toContain("cannot name");
  expect(await pi.command("/auth-backup restore broken")).toContain("Nothing was changed");

  home.write(auth, login("SECRET-refreshed"));
  const answers = ["home", "Restore", "Update work"];
  pi.onDialog = () => answers.shift();
  await pi.command("/auth-backup");
  expect(stored("work")).toEqual(login("SECRET-refreshed"));
  await pi.prompt("Hello");
  expect(keys).toEqual(["Bearer SECRET-home"]);

  home.write(auth, login("SECRET-third"));
  const { stdout } = await home.print("/auth-backup restore work");
  expect(stored(/saved as (\S+)\./.exec(stdout)[1])).toEqual(login("SECRET-third"));
  expect([JSON.parse(home.read(auth)), statSync(auth).mode & 0o777]).toEqual([login("SECRET-refreshed"), 0o600]);

  await pi.command("/auth-backup delete broken");
  expect(readdirSync(folder)).toContain("broken.json");
  pi.onDialog = () => true;
  await pi.command("/auth-backup delete broken");
  await pi.command("/auth-backup overwrite home");
  expect([readdirSync(folder).length, stored("home")]).toEqual([3, login("SECRET-refreshed")]);
  expect(JSON.stringify(pi.events) + stdout).not.toContain("SECRET");
});

test("a backup waits for Pi's lock, and so holds the token that was being refreshed", async () => {
  const { pi, home } = await startPi();
  const auth = home.write(`${home.agentDir}/auth.json`, login("old"));
  mkdirSync(`${auth}.lock`);
  const saving = pi.command("/auth-backup create work");
  for (let round = 0; round < 20; round++) await pi.send({ type: "get_state" });
  home.write(auth, login("new"));
  rmdirSync(`${auth}.lock`);
  await saving;
  expect(JSON.parse(home.read(`${home.agentDir}/auth-backups/work.json`))).toEqual(login("new"));
});

test("Pi's Anthropic adapter replays a signed thinking block that has no text", async () => {
  const bodies = [];
  const baseUrl = await serve(async (request, response) => {
    bodies.push(JSON.parse(await readText(request)));
    const events = [
      { type: "message_start", message: { id: "m", usage: { input_tokens: 1, output_tokens: 1 } } },
      { type: "content_block_start", index: 0, content_block: { type: "thinking", thinking: "" } },
      { type: "content_block_delta", index: 0, delta: { type: "signature_delta", signature: "signed" } },
      { type: "content_block_stop", index: 0 },
      { type: "content_block_start", index: 1, content_block: { type: "text", text: "" } },
      { type: "content_block_delta", index: 1, delta: { type: "text_delta", text: "Hi." } },
      { type: "content_block_stop", index: 1 },
      { type: "message_delta", delta: { stop_reason: "end_turn" }, usage: { output_tokens: 2 } },
      { type: "message_stop" },
    ];
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
  });
  const settings = { promptRewrite: { words: { assistant: "colleague" } } };
  const { pi } = await startPi({ settings, model: { api: "anthropic-messages", baseUrl, reasoning: true } });
  await pi.prompt("Hello");
  await pi.prompt("Again");
  expect(bodies[1].messages[1].content[0]).toEqual({ type: "thinking", thinking: "", signature: "signed" });
  expect(bodies[1].system.at(-1)).toMatchObject({
    text: expect.stringContaining("colleague"),
    cache_control: { type: "ephemeral" },
  });
});

test("a backup that is not named is picked, and one without the model's provider says so", async () => {
  const home = await makeHome();
  home.write(`${home.agentDir}/auth.json`, { groq: { type: "api_key", key: "k" } });
  home.write(`${home.agentDir}/auth-backups/.old.json`, login("k"));
  expect((await home.print("/auth-backup restore")).stderr).toContain("/auth-backup restore <name>");
  const pi = await RpcPi.start(home, "--model", "groq/any");
  pi.onDialog = () => ".old";
  expect(await pi.command("/auth-backup restore")).toMatch(/^Restored \.old\..*no login for groq/);
});
