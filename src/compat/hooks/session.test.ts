import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { cast } from "../../../test/harness/children.ts";
import { call, lacks, makeHome, startPi, Terminal, until } from "../../../test/harness/index.ts";
import { heard, on, prints, RECORD, specific } from "./fixtures/hooks.ts";

const count = (text, part) => text.split(part).length - 1;

test("a session's start and end are heard once each, with their reasons, and /reload is neither", async () => {
  const hooks = { SessionStart: [on("", RECORD)], SessionEnd: [on("", RECORD, { timeout: 30 })] };
  const { pi, home } = await startPi({ settings: { hooks } });
  await pi.prompt("Hello.");
  const { sessionFile } = await pi.send({ type: "get_state" });
  await pi.command("/rig compat on");
  await pi.prompt("After the reload.");
  await pi.send({ type: "new_session" });
  await pi.prompt("Hello again.");
  await pi.send({ type: "switch_session", sessionPath: sessionFile });
  await pi.prompt("And again.");
  await pi.quit();
  const told = heard(home).map(({ source, reason }) => source ?? `end: ${reason}`);
  expect(told).toEqual(["startup", "end: clear", "clear", "end: resume", "resume", "end: prompt_input_exit"]);
});

test("SessionStart adds context once, and variables for bash and proc", async () => {
  const command = `echo 'export TIDE=high' >> "$CLAUDE_ENV_FILE"; echo "Branch: $(echo main)"`;
  const { pi, model } = await startPi({ settings: { hooks: { SessionStart: [on("startup", command)] } } });
  expect((await pi.tool("bash", { command: "echo $TIDE" })).text).toMatch(/^high/);
  await pi.command("/rig compat on");
  expect((await pi.tool("proc", { action: "run", command: "echo $TIDE", until: "exit" })).text).toContain("| high");
  expect(model.requests[0].text).toMatch(/Branch: main\nCall bash/);
  expect(count(model.requests.at(-1).text, "Branch: main")).toBe(1);
  expect(model.requests.at(-1).system).toBe(model.requests[0].system);
});

test("UserPromptSubmit adds context, or keeps a prompt from the model", async () => {
  const UserPromptSubmit = [
    on("", "if grep -q password; then echo 'That holds a secret' >&2; exit 2; fi"),
    on("ignored", "expr 6 '*' 7 '*' 101"),
  ];
  const { pi, model, home } = await startPi({ settings: { hooks: { UserPromptSubmit } } });
  expect(await pi.command("My password is tide.")).toMatch(/^The prompt was not sent. .*: That holds a secret$/);
  await pi.prompt("Hello.");
  expect(model.requests).toHaveLength(1);
  expect(model.requests[0].text).not.toContain("tide");
  expect(count(model.requests[0].text, "4242")).toBe(1);
  expect(await home.print("password")).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining("not sent"),
  });
});

test("a Stop hook sends the agent back, and is overruled after eight blocks, for each prompt", async () => {
  const Stop = [on("", `${RECORD}; ${prints({ decision: "block", reason: "Tests fail" })}`)];
  const { pi, model, home } = await startPi({ settings: { hooks: { Stop } } });
  model.script("All done.");
  await pi.prompt("Go.");
  expect(model.requests).toHaveLength(9);
  expect(model.requests[1].last).toMatch(/^Sent back by .*: Tests fail$/);
  expect(heard(home).slice(0, 2)).toMatchObject([
    { stop_hook_active: false, last_assistant_message: "All done." },
    { stop_hook_active: true },
  ]);
  expect(pi.notices.at(-1)).toMatch(/8 times in a row, and are overruled/);
  await pi.prompt("Again.");
  expect(model.requests).toHaveLength(18);
  model.script({ status: 400, text: "Bad request" });
  await pi.prompt("Fail.");
  expect(heard(home)).toHaveLength(18);
});

test("the transcript is in Claude Code's form, follows a rewind, and goes when Pi does", async () => {
  const Stop = [on("", RECORD)];
  const { pi, home } = await startPi({ settings: { hooks: { Stop } }, files: { "a.txt": "tide" } });
  const path = () => heard(home).at(-1).transcript_path;
  const lines = () => home.read(path()).trim().split("\n").map(JSON.parse);
  await pi.prompt("First.");
  await pi.tool("read", { path: "a.txt" });
  const use = { type: "tool_use", id: "call_1", name: "Read", input: { file_path: home.path("a.txt") } };
  expect(lines().slice(2)).toMatchObject([
    { type: "user", message: { content: "Call read." } },
    { type: "assistant", message: { content: [use] } },
    { type: "user", message: { content: [{ type: "tool_result", tool_use_id: "call_1", content: "tide" }] } },
    { type: "assistant", message: { content: [{ type: "text", text: "Done." }] } },
  ]);
  await pi.command("/rewind 1 conversation --yes");
  await pi.prompt("Instead.");
  expect(home.read(path())).toContain("Instead.");
  expect(home.read(path())).not.toContain("Call read.");
  await pi.quit();
  expect(existsSync(path())).toBe(false);
});

test("a prompt hook asks the model, which sees the conversation", async () => {
  const Stop = [{ hooks: [{ type: "prompt", prompt: "Is it finished? $ARGUMENTS", model: "haiku" }] }];
  const { pi, model } = await startPi({ settings: { hooks: { Stop } } });
  model.script("Half.", '```json\n{"ok": false, "reason": "Do the rest"}\n```', "Whole.", '{"ok": true}');
  await pi.prompt("Paint the fence.");
  expect(model.requests).toHaveLength(4);
  expect(model.requests[1].last).toMatch(/Paint the fence.*Is it finished\? \{"session_id"/s);
  expect(model.requests[2].last).toMatch(/Do the rest$/);
});

test("a child gets SubagentStart's context, and SubagentStop sends it back", async () => {
  const hooks = {
    SubagentStart: [on("general-purpose", specific("SubagentStart", { additionalContext: "Be brief." }))],
    SubagentStop: [
      on("general", "if grep -q Draft; then echo Polish it >&2; exit 2; fi"),
      on("implementer", "exit 2"),
      on("", RECORD),
    ],
    Stop: [on("", RECORD)],
  };
  const { pi, model, home } = await startPi({ settings: { hooks } });
  const agents = cast(model, ({ last }) => (last.endsWith("Polish it") ? "Final." : "Draft."));
  agents.main(call("task", { task: "Write.", name: "kid", async: false }));
  await pi.prompt("Delegate.");
  expect(agents.requestsOf("kid")[0].last).toMatch(/:\nBe brief.$/);
  expect(agents.mainRequests().at(-1).last).toContain("Final.");
  expect(heard(home)).toMatchObject([
    { hook_event_name: "SubagentStop", agent_id: "kid", stop_hook_active: false },
    { hook_event_name: "SubagentStop", last_assistant_message: "Final.", stop_hook_active: true },
    { hook_event_name: "Stop" },
  ]);
});

test("cancelling a child ends its SubagentStop hook", async () => {
  const settings = { hooks: { SubagentStop: [on("", "touch started; sleep 600")] } };
  const { pi, model, home } = await startPi({ settings });
  cast(model, () => "Answer.").main(call("task", { task: "Write.", async: false }));
  const settled = pi.prompt("Delegate.");
  await until(() => existsSync(home.path("started")));
  await pi.send({ type: "abort" });
  await settled;
  expect(await until(() => pi.notices.find((notice) => notice.includes("stopped")))).toContain("SubagentStop");
});

test("PreCompact can cancel a compaction, and SessionStart follows one", async () => {
  const hooks = {
    PreCompact: [on("manual", "if grep -q hastily; then echo Not now >&2; exit 2; fi"), on("auto", "exit 2")],
    SessionStart: [on("compact", "echo Remember the $(echo tide)")],
  };
  const settings = { hooks, context: { enabled: false } };
  const { pi, model } = await startPi({ settings, piSettings: { compaction: { keepRecentTokens: 5 } } });
  for (const text of ["One long prompt.", "Another long prompt.", "A third."]) await pi.prompt(text);
  await expect(pi.send({ type: "compact", customInstructions: "hastily" })).rejects.toThrow("cancelled");
  expect(pi.notices.at(-1)).toMatch(/^Nothing was compacted.*Not now$/);
  expect(model.requests.at(-1).text).not.toContain("Remember the tide");
  await pi.send({ type: "compact" });
  await pi.prompt("Next.");
  expect(count(model.requests.at(-1).text, "Remember the tide")).toBe(1);
});

test("an async hook is not waited for, and asyncRewake wakes the agent at most eight times", async () => {
  const late = `until test -e go; do sleep 0.05; done; ${specific("UserPromptSubmit", { additionalContext: "Late" })}`;
  const hooks = {
    UserPromptSubmit: [on("", late, { async: true, once: true })],
    Stop: [on("", "test -e go || exit 0; echo Build broke >&2; exit 2", { asyncRewake: true })],
  };
  const { pi, model, home } = await startPi({ settings: { hooks } });
  await pi.prompt("One.");
  await until(async () => /Stop\n.*\n.*1 run/.test(await pi.command("/hooks")));
  home.write("go", "");
  await until(() => pi.events.some(({ message }) => message?.customType === "rig:inbox"));
  expect(model.requests).toHaveLength(1);
  await pi.prompt("Two.");
  await until(() => pi.notices.some((notice) => notice.includes("woke the agent 8 times")));
  expect(model.requests).toHaveLength(10);
  expect(model.requests.at(-1).last).toMatch(/Build broke$/);
  expect(count(model.requests.at(-1).text, ":\nLate")).toBe(1);
});

test("pi -p keeps stdout for the answer, and tells of a hook that it had to end", async () => {
  const Stop = [on("", prints({ systemMessage: "Checked" })), on("", "sleep 600", { async: true })];
  const home = await makeHome({ settings: { hooks: { Stop, SessionEnd: [on("other", "exit 3", { timeout: 30 })] } } });
  const { code, stdout, stderr } = await home.print("Hello.");
  expect([code, stdout]).toEqual([0, "Done.\n"]);
  for (const told of [/Checked/, /sleep 600` was stopped/, /SessionEnd .* exit 3/]) expect(stderr).toMatch(told);
});

test.skipIf(lacks("tmux"))("under tmux, a slow hook shows its status, and Escape ends it", async () => {
  const hooks = {
    Stop: [on("", "sleep 600", { statusMessage: "Running the tests" })],
    SessionStart: [on("", "sleep 600")],
    UserPromptSubmit: [on("", "! grep -q password || exit 2")],
  };
  const terminal = await Terminal.start(await makeHome({ settings: { hooks } }));
  await terminal.submit("Hello there.");
  await terminal.waitFor("SessionStart hook (esc stops)");
  terminal.press("Escape");
  await terminal.waitFor("Running the tests (esc stops)");
  terminal.press("Escape");
  await terminal.waitFor(/Stop hook .* was stopped/);
  await terminal.waitForGone("Running the tests");
  await terminal.submit("My password is tide.");
  expect(await terminal.waitFor(/not sent.*My password is tide/s)).toContain("It gave no reason");
});
