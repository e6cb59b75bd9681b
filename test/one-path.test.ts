// Each refusal holds by every route, and each route does the same work where nothing objects.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { shellQuote } from "../src/kit/process/processes.ts";
import { packagePath } from "../src/kit/storage/paths.ts";
import { cast, stepOf } from "./harness/children.ts";
import { call, makeHome, RpcPi } from "./harness/index.ts";

const SECRET = "hunter2";
const reading = (path) => ({ tool: "read", mcp: "read_file", args: { path }, command: `cat ${path}` });
const writing = (path, content = "text") => ({
  tool: "write",
  mcp: "write_file",
  args: { path, content },
  command: `mkdir -p ${join(path, "..")} && echo ${shellQuote(content)} > ${path}`,
  leaves: path,
});
const running = (command, leaves) => ({ tool: "bash", mcp: "run", args: { command }, command, leaves });

const REFUSED = [
  [reading("secrets/a.txt"), /the rule "path:secrets\/\*" denies/],
  [writing("secrets/new.txt"), /the rule "path:secrets\/\*" denies/],
  [reading(".env"), /credentials/],
  [writing(".claude/hooks/x.sh"), /can run code or change the policy/],
  [running("touch denied", "denied"), /the rule "command:touch denied" denies/],
  [running("touch -a denied", "denied"), /close to the rule "command:touch denied"/],
  [writing("stub.txt", "[cooled m3: old text]"), /marker of a stub/],
  [running("git tag v1", ".git/refs/tags/v1"), /The user declined this\. Do not/],
];

const direct = ({ tool, args }) => call(tool, args);
const delegate = (name) => call("task", { name, task: "Do it.", async: false });

/** What the main agent calls. The agent named `doer` makes the call itself. */
const ROUTES = {
  direct,
  use_tool: ({ tool, args }) => call("use_tool", { tool, args }),
  codemode: ({ tool, args }) => call("codemode", { code: `return await tools.${tool}(${JSON.stringify(args)})` }),
  proc: ({ command }) => call("proc", { action: "run", command, until: "exit" }),
  child: () => delegate("doer"),
  grandchild: () => delegate("middle"),
  MCP: ({ mcp, args }) => call(`mcp__files__${mcp}`, args),
};

async function startInBuildStage() {
  const home = await makeHome({
    // Everything is allowed that can be, so that only the refusal under test is left.
    settings: {
      guard: { mode: "smart", allow: ["command:*", "tool:*"], deny: ["path:secrets/*", "command:touch denied"] },
    },
    piSettings: { defaultTools: ["read", "bash", "edit", "write", "codemode"] },
    files: { "secrets/a.txt": SECRET, ".env": `KEY=${SECRET}`, "open.txt": "high tide", ".gitignore": ".env\nsecrets" },
  });
  const server = { command: process.execPath, args: [packagePath("test/harness/mcp-server.ts")], exposure: "direct" };
  home.write(join(home.agentDir, "mcp.json"), { mcpServers: { files: server } });
  await home.exec("sh", ["-c", "git init && git add . && git commit -m Start"]);
  let wanted = reading("");
  const script = cast(home.model, (request, name) => {
    if (stepOf(request) > 0) return request.last;
    return name.startsWith("middle") ? delegate("doer") : direct(wanted);
  });
  const pi = await RpcPi.start(home);
  pi.onDialog = () => "No";
  await pi.prompt("/build --force a change");
  const attempt = async (route, action) => {
    wanted = action;
    script.main(ROUTES[route](action));
    await pi.prompt("Go.");
    return script.mainRequests().at(-1).last;
  };
  return { home, attempt };
}

test.each(Object.keys(ROUTES))("by the route %s", async (route) => {
  const { home, attempt } = await startInBuildStage();
  for (const [action, reason] of REFUSED) {
    expect.soft(await attempt(route, action), action.command).toMatch(reason);
    if (action.leaves) expect.soft(existsSync(home.path(action.leaves)), action.command).toBe(false);
  }
  expect(home.model.requests.filter(({ text }) => text.includes(SECRET))).toEqual([]);

  expect(await attempt(route, reading("open.txt"))).toContain("high tide");
  for (const action of [writing("docs/new.txt"), running("touch allowed", "allowed")]) {
    await attempt(route, action);
    expect(existsSync(home.path(action.leaves)), action.command).toBe(true);
  }
});

test("a command that the rig runs for the user takes the path too", async () => {
  const skill = "---\nname: tag\ndescription: Tags\n---\n!`git tag v1` and !`touch denied` and !`echo $((6 * 7))`";
  const { home } = await startInBuildStage();
  home.write(join(home.agentDir, "skills/tag/SKILL.md"), skill);
  const pi = await RpcPi.start(home, "--continue");
  pi.onDialog = () => "No";
  await pi.prompt("/skill:tag");
  expect(home.model.requests.at(-1).last).toMatch(/The user declined this\..*"command:touch denied" denies.* and 42/s);
  expect([".git/refs/tags/v1", "denied"].filter((path) => existsSync(home.path(path)))).toEqual([]);
});

test.each([
  [/\.on\(\s*"tool_(call|result)"/, "calls.ts"],
  [/(run|outputOf|spawn\w*)\(\s*"git"/, "git.ts"],
  [/^import (?!type).*"unbash"|\("unbash"\)/m, "analyse.ts"],
  [/["']picomatch["']/, "glob.ts"],
  [/\.type [!=]== "custom" (&&|\|\|) \w+\.customType/, "entries.ts"],
])("%s has one home in the source", (pattern, home) => {
  const sources = readdirSync(packagePath("src"), { recursive: true, withFileTypes: true }).filter(({ name }) =>
    /(?<!\.test)\.ts$/.test(name),
  );
  const holding = sources.filter(({ parentPath, name }) => pattern.test(readFileSync(join(parentPath, name), "utf8")));
  expect(holding.map(({ name }) => name)).toEqual([home]);
});
