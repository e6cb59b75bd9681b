import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { makeHome, RpcPi, serve, startPi } from "../../../test/harness/index.ts";
import { startTeam } from "../../../test/harness/team.ts";

const describedIn = (model, name) =>
  model.requests[0].body.tools.find((tool) => tool.function.name === name).function.description;

test("skill heads the rare tools, and one that overlaps another is listed only without it", async () => {
  const { pi, model } = await startPi();
  await pi.prompt("Hello");
  const listed = describedIn(model, "use_tool");
  expect(listed.split("\n")[1]).toMatch(/^skill .* code-review /);
  expect(listed).not.toMatch(/^(git|http|read_url|apply_patch) /m);
  expect(model.requests[0].system).toContain("get cooled");

  const without = await startPi({ settings: { fetch: { enabled: false }, context: { autoCooling: false } } });
  await without.pi.prompt("Hello");
  expect(describedIn(without.model, "use_tool")).toMatch(/^read_url /m);
  expect(without.model.requests[0].system).not.toContain("get cooled");
});

test("task names a few roles truthfully, and hub describes the user's first", async () => {
  const home = await makeHome();
  home.write(join(home.agentDir, "agents/code-scout.md"), "---\ndescription: Mends tide tables\n---\nMend them.");
  const pi = await RpcPi.start(home);
  const { text } = await pi.tool("hub", { action: "roles" });
  expect(text).toMatch(/^code-scout: Mends tide tables\n/);
  const [, readOnly] = /read-only: (.*); the user's: code-scout\./.exec(describedIn(home.model, "task"));
  for (const name of readOnly.split(" ")) expect(text).toContain(`\n${name} (read-only): `);
});

test("Claude Code's agents are named and described, and its own two resolve", async () => {
  const files = { ".claude/agents/pilot.md": "---\nname: pilot\ndescription: Knows the shoals\n---\nSteer." };
  const team = await startTeam(() => "Found.", { files });
  expect((await team.call("hub", { action: "roles" })).text).toMatch(/^pilot: Knows the shoals\n/);
  expect(describedIn(team.home.model, "task")).toContain("the user's: pilot.");
  for (const [subagent_type, role] of Object.entries({ Explore: "code-scout", "general-purpose": "general" })) {
    const args = { subagent_type, description: "Look", prompt: "Find it.", run_in_background: false };
    expect((await team.call("task", args)).text).toMatch(new RegExp(`${role}.*Found`, "s"));
  }
});

test("a question takes described options, and several answers", async () => {
  const { pi } = await startPi();
  const options = [{ label: "Calm", description: "Few words" }, { label: "Loud" }, "Dry"];
  const answers = ["Few words", "Dry", "Loud", "That is all"];
  pi.onDialog = () => answers.shift();
  const questions = [
    { question: "Tone?", header: "Style", options, multiSelect: false },
    { question: "Avoid?", options, multiSelect: true },
  ];
  const { text } = await pi.tool("AskUserQuestion", { questions });
  expect(text).toBe("Tone?\nAnswer: Calm\n\nAvoid?\nAnswer: Dry\nAnswer: Loud");
});

test.each([30, 3000])("fetch's prompt picks from %i sections, and the whole is saved", async (count) => {
  const others = Array.from({ length: count }, (_, at) => `## Topic ${at}\n\n${"The harbour has boats. ".repeat(10)}`);
  const page = others.toSpliced(20, 0, "## Rate limits\n\nSixty an hour.\n\n### Raising them\n\nWrite to us.");
  const url = await serve((_request, response) =>
    response.setHeader("content-type", "text/markdown").end(page.join("\n\n")),
  );
  const { pi } = await startPi({ settings: { guard: { enabled: false } } });
  const { text } = await pi.tool("WebFetch", { url, prompt: "What is the rate limit of the harbour?" });
  expect(text).toMatch(/Sixty an hour.*Write to us/s);
  expect(text).not.toContain("has boats");
  expect(readFileSync(/Saved-To: (.*)/.exec(text)[1], "utf8")).toContain("## Topic 29");
  expect((await pi.tool("fetch", { url, prompt: "Summarize this page" })).text).toMatch(/none picked.*has boats/s);
});
