import { readdirSync } from "node:fs";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { call, lacks, makeHome, RpcPi, startPi, Terminal, until } from "../../test/harness/index.ts";
import { fileSlug } from "./export/export.ts";
import { wordReplacer } from "./rewrite/words.ts";

const nameOf = async (pi) => (await pi.send({ type: "get_state" })).sessionName;

describe("naming", () => {
  test("by default, only the user names a session", async () => {
    const { pi, model } = await startPi();
    await pi.prompt("Hello");
    expect(await pi.command("/session-name")).toContain("no name");
    await pi.command("/session-name Tide tables");
    expect([await nameOf(pi), model.requests.length]).toEqual(["Tide tables", 1]);
  });

  test.each([true, { enabled: true }])("with sessionAutoName %j, the model does, once", async (sessionAutoName) => {
    const { pi, model } = await startPi({ piSettings: { sessionAutoName } });
    model.script("Hi.", '**Title: "Fixing the tide parser"**\nTides');
    await pi.prompt("Fix the parser");
    await expect.poll(() => nameOf(pi), { timeout: 20_000 }).toBe("Fixing the tide parser");
    await pi.prompt("More");
    expect(model.requests.map(({ last }) => last)).toEqual([
      "Fix the parser",
      "user: Fix the parser\nassistant: Hi.",
      "More",
    ]);
  });

  test("a name typed while the model is asked wins", async () => {
    const { pi, model } = await startPi({ settings: { sessionName: { auto: true } } });
    const title = Promise.withResolvers();
    model.script("Hi.", () => title.promise);
    await pi.prompt("Hello");
    await until(() => model.requests.length === 2);
    await pi.command("/session-name Mine");
    title.resolve("The model's");
    await pi.prompt("More");
    expect(await nameOf(pi)).toBe("Mine");
  });

  test.skipIf(lacks("tmux"))("Ghostty's tab follows the name (tmux)", async () => {
    const home = await makeHome({ piSettings: { sessionAutoName: true }, env: { GHOSTTY_RESOURCES_DIR: "/x" } });
    home.model.script("Hi.", "Fixing the tide parser\nTides");
    const terminal = await Terminal.start(home);
    const title = () => terminal.tmux("display", "-p", "#{pane_title}").trim();
    await terminal.submit("Hello");
    await expect.poll(title, { timeout: 20_000 }).toBe("Tides");
    await terminal.submit("/name one two three four five");
    await expect.poll(title, { timeout: 20_000 }).toBe("one two three four");
  });
});

test("/xp writes a file that Pi opens, inside its folder, and never over another conversation", async () => {
  const home = await makeHome({ files: { "my notes/.keep": "" }, env: { PI_XP_PATH: "my notes" } });
  const pi = await RpcPi.start(home);
  const exported = () => readdirSync(home.path("my notes")).filter((name) => name !== ".keep");
  const exportAs = async (title) => {
    home.model.script(title);
    return /Exported to (.*\.jsonl)/.exec(await pi.command("/xp"))[1];
  };
  expect(await pi.command("/xp")).toContain("no conversation");
  await pi.prompt("The first");
  const first = await exportAs("../../Tide: tables");
  expect(first).toMatch(/my notes\/\d{4}-\d\d-\d\d-tide-tables\.jsonl$/);
  await pi.prompt("goes on");
  expect(await exportAs("Tide tables")).toBe(first);
  await pi.send({ type: "new_session" });
  await pi.prompt("The second");
  expect(await exportAs("Tide tables")).toMatch(/tide-tables-2\.jsonl$/);
  expect(await exportAs({ status: 400 })).toMatch(/-conversation\.jsonl$/);
  expect(exported()).toHaveLength(3);
  await pi.send({ type: "switch_session", sessionPath: first });
  await pi.prompt("again");
  expect(home.model.requests.at(-1).text).toMatch(/The first\nDone.\ngoes on\nDone.\nagain$/);
  expect(Buffer.byteLength(fileSlug("潮".repeat(300)))).toBeLessThan(200);
});

test("/xp takes a session of commands alone, and its title comes from what was typed", async () => {
  const { pi, model } = await startPi();
  await pi.prompt("/ideate tide tables");
  expect(await pi.command("/xp")).toContain("Exported to");
  await pi.prompt("/skill:test-first the parser");
  await pi.command("/xp");
  expect(model.requests.at(-1).last).toBe(
    "user: /ideate tide tables\nassistant: Done.\nuser: /skill:test-first the parser\nassistant: Done.",
  );
});

test("/renew keeps a review level that was set on a branch since left", async () => {
  const { pi, model } = await startPi();
  await pi.prompt("Hello");
  await pi.command("/review-level high");
  await pi.command("/rewind 1 --yes");
  await pi.command("/renew");
  await pi.prompt("Again");
  expect(model.requests.at(-1).system).toContain("Review level high");
});

test("/save writes the last reply, and asks before overwriting", async () => {
  const { pi, home, model } = await startPi({ files: { "my answer.md": "old" } });
  expect(await pi.command("/save")).toContain("no reply");
  model.script("# Résumé");
  await pi.prompt("Hello");
  expect(home.read(/Saved to (.*pi-[\d-]{19}\.md)/.exec(await pi.command("/px:save"))[1])).toBe("# Résumé\n");
  await pi.command("/save my answer.md");
  expect(home.read("my answer.md")).toBe("old");
  pi.onDialog = () => true;
  await pi.command('/save "my answer.md"');
  expect(home.read("my answer.md")).toBe("# Résumé\n");
});

test("/renew keeps the model, effort, guard, rewire and stashes, and nothing else", async () => {
  const home = await makeHome();
  const models = JSON.parse(home.read(`${home.agentDir}/models.json`));
  models.providers.scripted.models.push({ id: "second", reasoning: true });
  home.write(`${home.agentDir}/models.json`, models);
  const pi = await RpcPi.start(home);
  pi.onDialog = () => "session";
  await pi.send({ type: "set_model", provider: "scripted", modelId: "second" });
  await pi.send({ type: "set_thinking_level", level: "high" });
  for (const line of [
    "/perm smart",
    "/net deny-all",
    "/agents rewire inherit-all",
    "/stash save a draft",
    "/session-name Old",
  ])
    await pi.command(line);
  await pi.tool("proc", { action: "run", command: "node -e 'setInterval(Date, 1e3)'" });
  const kept = async () => Promise.all(["/perm status", "/net status", "/stash list"].map((line) => pi.command(line)));
  const { sessionId } = await pi.send({ type: "get_state" });

  expect(await pi.command("/renew +agents")).toContain("Nothing was changed");
  expect((await pi.send({ type: "get_state" })).sessionId).toBe(sessionId);
  await pi.command("/newt");
  expect(await pi.command("/proc list")).toContain("running");
  expect(await pi.command("/renew -proc")).toContain("Stopped node");
  const state = await pi.send({ type: "get_state" });
  expect([state.model.id, state.thinkingLevel, state.sessionName]).toEqual(["second", "high", undefined]);
  expect((await kept()).join("\n")).toMatch(/smart.*deny-all.*a draft/s);
  const { entries } = await pi.send({ type: "get_entries" });
  expect(entries.filter(({ type }) => type === "message")).toEqual([]);
  expect(entries.find(({ customType }) => customType === "rig:rewire").data.target).toBe("inherit-all");
  await pi.tool("proc", { action: "run", command: "node -e 'setInterval(Date, 1e3)'" });
  expect(pi.dialogs).toHaveLength(1);
});

describe("ask_user", () => {
  const questions = [{ question: "Which?", options: ["Red", "Blue"] }, { question: "Why?" }, { question: "Sure?" }];

  test("returns choices, free text, and what went unanswered", async () => {
    const { pi } = await startPi();
    const answers = ["Blue", "Type an answer", "It is calm"];
    pi.onDialog = () => answers.shift();
    expect((await pi.useTool("ask_user", { questions })).text).toBe(
      "Which?\nAnswer: Blue\n\nWhy?\nAnswer: It is calm\n\nSure?\nThe user closed this question unanswered.",
    );
  });

  test("returns at once with no UI", async () => {
    const home = await makeHome();
    home.model.script(call("use_tool", { tool: "ask_user", args: { questions } }), ({ last }) => last);
    expect((await home.print("Go")).stdout).toContain("Nobody can be asked");
  });
});

test("/btw extends the cached request, and leaves no trace in the history", async () => {
  const { pi, model } = await startPi();
  await pi.prompt("The word is heron");
  model.script("heron", { status: 400, text: "Too long" });
  expect(await pi.command("/btw which word?")).toBe("heron");
  expect(await pi.command("/btw and now?")).toMatch(/No side answer: .*Too long/);
  await pi.prompt("Next");
  const [, aside, , next] = model.requests.map(({ body }) => body);
  expect([aside.tools, aside.messages.slice(0, -1)]).toEqual([next.tools, next.messages.slice(0, -1)]);
  expect(JSON.stringify(next)).not.toContain("which word?");
});

describe("the prompt rewrite", () => {
  const replace = wordReplacer({ pi: "my pi", "Coding Assistant": "$& colleague" }, ["/home/a pi b"]);

  test("changes whole words only", () => {
    expect(replace("Pi, a coding assistant, is pi.")).toBe("my pi, a $& colleague, is my pi.");
    const kept = "spin pié pi-rig .pi pi.json ~/pi/x C:\\pi <pi> `pi -p` /home/a pi b/c <location>/x pi y</location>";
    expect(replace(kept)).toBe(kept);
  });

  test("is idempotent", async () => {
    const text = fc.array(fc.constantFrom("pi", "PI", "my", "coding", "assistant", " ", " ", ".", "/", "`", "\n"));
    const holds = (parts) => void expect(replace(replace(parts.join("")))).toBe(replace(parts.join("")));
    await fc.assert(fc.property(text, holds), { seed: 10, numRuns: 1000 });
  });

  test("reaches typed turns, children, wake-ups and side questions alike, and no message", async () => {
    const settings = { promptRewrite: { words: { heron: "egret" } } };
    const { pi, model } = await startPi({ settings, files: { "AGENTS.md": "Mind the heron." } });
    model.script(call("task", { task: "Count each heron" }));
    await pi.prompt("A heron");
    await until(() => model.requests.some(({ last }) => last.includes("agent://") && last.includes("done")));
    await pi.command("/btw heron?");
    expect(model.requests.length).toBeGreaterThanOrEqual(4);
    for (const { system, text } of model.requests) {
      expect(system).toContain("Mind the egret.");
      expect(text.slice(system.length)).toContain("heron");
    }
  });
});
