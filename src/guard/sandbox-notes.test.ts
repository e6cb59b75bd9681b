import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { makeHome, RpcPi, serve, startPi, until } from "../../test/harness/index.ts";
import { lacksSandbox } from "../../test/harness/sandbox.ts";

const WAIT = "until [ -e go ]; do sleep .05; done";
const REQUEST = "curl -s http://a.test/x >/dev/null";
const NOTE = /\[sandbox\] .*a\.test/;

/** Should the sandbox let the request through, it ends here. */
const proxied = async () => ({
  HTTP_PROXY: await serve((_request, response) => response.end()),
  NO_PROXY: "127.0.0.1",
});

describe.skipIf(lacksSandbox())("with bubblewrap", () => {
  test("the exit notice of a process says what was stopped, though it succeeded and printed on", async () => {
    const { pi, home, model } = await startPi({ env: await proxied() });
    await pi.tool("proc", { action: "run", name: "job", command: `${WAIT}; ${REQUEST}; seq 100` });
    home.write("go", "");
    const notice = await until(() => model.requests.find(({ last }) => last.includes("job: exited 0"))?.last);
    expect(notice).toMatch(NOTE);
    expect(await pi.command("/proc logs job --start")).toMatch(NOTE);
  });

  test("a command that the rig runs for the user says what was stopped, though it succeeded", async () => {
    const home = await makeHome({ env: await proxied() });
    const skill = `---\nname: news\ndescription: News\n---\n!\`${REQUEST} || true\`\n`;
    home.write(join(home.agentDir, "skills/news/SKILL.md"), skill);
    await (await RpcPi.start(home)).prompt("/skill:news");
    expect(home.model.requests[0].last).toMatch(NOTE);
  });

  test("such a command runs again once the user has lifted what stopped it", async () => {
    const files = { ".env": "API_KEY=sk-q7Zx41-live\n", "check.sh": "grep API_KEY= .env" };
    const home = await makeHome({ files });
    home.write(
      join(home.agentDir, "skills/keys/SKILL.md"),
      "---\nname: keys\ndescription: Keys\n---\n!`sh check.sh`\n",
    );
    const pi = await RpcPi.start(home);
    pi.onDialog = ({ options }) => options[0];
    await pi.prompt("/skill:keys");
    expect(home.model.requests[0].last).toContain("API_KEY=[masked: API_KEY]");
  });

  test.for(["bash", "proc"])("%s with a reason asks first, and then runs outside", async (tool) => {
    const { pi, home } = await startPi({ files: { "mark.sh": 'touch "$HOME/made"; true' } });
    const run = (outside) =>
      pi.tool(tool, { command: "sh mark.sh", outside, ...(tool === "proc" && { action: "run", until: "exit" }) });
    const isMade = () => existsSync(join(home.home, "made"));

    expect((await run("it writes to the home folder")).isError).toBe(true);
    expect(pi.dialogs[0].title).toContain("it writes to the home folder");
    await run("");
    expect(isMade()).toBe(false);

    const asked = pi.dialogs.length;
    pi.onDialog = ({ options }) => options[0];
    await run("it writes to the home folder");
    expect([isMade(), pi.dialogs.length]).toEqual([true, asked + 1]);
  });

  test.for([
    ["proc", { action: "run", command: `${WAIT}; ${REQUEST}; sleep 600` }],
    ["bash", { command: `(${WAIT}; ${REQUEST}; sleep 600) &` }],
  ])("what is stopped in a server from %s wakes the model while it runs", async ([tool, args]) => {
    const { pi, home, model } = await startPi({ env: await proxied() });
    await pi.tool(tool, args);
    home.write("go", "");
    await until(() => model.requests.length === 3);
    expect(model.requests[2].last).toMatch(NOTE);
    expect(await pi.command("/proc logs until --start")).toMatch(/running.*\[sandbox\] .*a\.test/s);
  });
});
