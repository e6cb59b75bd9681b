import { join } from "node:path";
import { expect, test } from "vitest";
import { lacks, makeHome, RpcPi, startPi, Terminal, until } from "../../../../test/harness/index.ts";
import { startSetUp } from "../../../../test/harness/set-up.ts";

test("/help, /init, /review and /clear do what a newcomer means", async () => {
  const { pi, home, model } = await startPi({ files: { "a.txt": "a\n" } });
  await home.exec("sh", ["-c", "git init && git add . && git commit -m Start && echo Lighthouse >> a.txt"]);
  expect(await pi.command("/help")).toMatch(/\/rewind .*Mode: build/s);
  expect(model.requests).toEqual([]);
  await pi.prompt("/init Mention the tides.");
  expect(model.requests[0].last).toMatch(/^Draft an AGENTS\.md.*Mention the tides\.$/s);
  await pi.prompt("/review");
  expect(model.requests[1].text).toContain("+Lighthouse");
  expect(await pi.command("/clear")).toContain("A fresh session");
  await pi.prompt("/tmp is full");
  expect(model.requests[2].body.messages).toHaveLength(2);
  expect(model.requests[2].last).toBe("/tmp is full");
});

test("the user's own template, skill or command wins, over an alias too", async () => {
  const home = await makeHome();
  const own = (path, text) => home.write(join(home.agentDir, path), text);
  for (const name of ["review", "newt", "tunnel"]) own(`prompts/${name}.md`, `My ${name} of $1`);
  own("skills/init/SKILL.md", "---\nname: init\ndescription: Mine\n---\nMy init");
  const command = (name) =>
    `pi.registerCommand("${name}", { handler: async (_, ctx) => ctx.ui.notify("My ${name}") });`;
  own(
    "extensions/a.ts",
    `export default (pi) => { pi.on("session_start", () => { ${command("help")} }); ${command("clear")} };`,
  );
  own("extensions/b.ts", `export default (pi) => { ${command("clear")} };`);
  const pi = await RpcPi.start(home);
  for (const name of ["review", "newt", "tunnel", "init"]) {
    await pi.prompt(`/${name} tides`);
    expect(home.model.requests.at(-1).last).toMatch(new RegExp(`My ${name}.*tides`, "s"));
  }
  expect(await pi.command("/help")).toBe("My help");
  expect(await pi.command("/clear")).toContain("Use /clear:1 or /clear:2");
});

test("a Claude Code command wins too, with or without a UI", async () => {
  const names = ["review", "todo", "tunnel"];
  const files = Object.fromEntries(names.map((name) => [`.claude/commands/${name}.md`, `Their ${name} of $ARGUMENTS`]));
  const { pi, home, model } = await startSetUp({ files });
  for (const name of names) {
    await pi.prompt(`/${name} tides`);
    expect(model.requests.at(-1).last).toContain(`Their ${name} of tides`);
  }
  await home.print("/review boats");
  expect(model.requests.at(-1).last).toContain("Their review of boats");
});

test("a command of a feature that is off offers to switch it on, and then runs", async () => {
  const settings = { keys: { enabled: false }, renew: { enabled: false } };
  const { pi, home, model } = await startPi({ settings });
  pi.onDialog = () => "No";
  expect(await pi.command("/tunnel on")).toContain("tunnel stays off");
  expect(await pi.command("/clear")).toContain("renew stays off");
  expect(JSON.parse(home.read(join(home.agentDir, "rig.json")))).toEqual(settings);
  pi.onDialog = () => "Yes";
  for (const [line, shown] of [
    ["/px:gust model inherit", "the chat's"],
    ["/rig keys", "Change one under"],
  ]) {
    await pi.command(line);
    await until(
      () => pi.notices.some((notice) => notice.includes(shown)),
      () => `${shown} in ${pi.notices}`,
    );
  }
  expect(model.requests).toEqual([]);
});

test("with no UI, it fails and says how to switch the feature on", async () => {
  const home = await makeHome();
  expect(await home.print("/tunnel on")).toEqual({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining("/rig on tunnel"),
  });
  expect(home.model.requests).toEqual([]);
});

test.skipIf(lacks("tmux", "bwrap"))("the first screen, and names typed key by key (tmux, bwrap)", async () => {
  const home = await makeHome();
  const terminal = await Terminal.start(home, { rows: 50 });
  const enter = async (name, row) => {
    terminal.type(`/${name}`);
    await terminal.waitFor(new RegExp(`→ ${name} +${row}`));
    terminal.press("Enter");
  };
  await terminal.waitFor("Sandbox on · /help");
  await terminal.submit("/perm yolo");
  await terminal.waitFor("Sandbox off (yolo mode)");
  await enter("help", "The essentials");
  await terminal.waitFor("Type a request.");
  await terminal.submit("Hello");
  await terminal.waitFor("Done.");
  expect(terminal.screen()).not.toContain("/help for");
  await enter("clear", "Start a fresh");
  await terminal.waitFor("A fresh session");
  await enter("gust", "The feature gust is off");
  await terminal.waitFor("Switch it on and run /gust?");
});
