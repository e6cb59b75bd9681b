import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { call, startPi, until } from "../../test/harness/index.ts";
import { lacksSandbox } from "../../test/harness/sandbox.ts";

test.for(["yolo", "build"])(
  "bash returns while a background child prints, stops on time, and leaves nothing after Pi (%s; build needs bubblewrap)",
  async (mode, { skip }) => {
    skip(mode === "build" && lacksSandbox());
    const { pi, home, model } = await startPi({ args: ["--perm", mode] });
    const bash = async (command, timeout) => (await pi.tool("bash", { command, timeout })).text;
    const isRunning = async (name) => (await home.exec("pgrep", ["-f", `${home.root}/${name}`])).code === 0;
    const loop = (name) => `sh -c 'while :; do echo x; touch ${name}; sleep .05; done' "${home.root}/${name}"`;

    expect(await bash(`${loop("left")} & echo ok`)).toMatch(/^ok$[\s\S]*is now the process sh\./m);
    expect(await bash("echo late > >(cat); exit 3")).toMatch(/^late\s+Command exited with code 3$/);
    expect(await bash(loop("slow"), 0.3)).toContain("timed out after 0.3 seconds");
    model.script(call("bash", { command: loop("stopped") }));
    await pi.send({ type: "prompt", message: "Go" });
    await until(() => existsSync(home.path("stopped")));
    await pi.send({ type: "abort" });
    await until(async () => !(await isRunning("slow")) && !(await isRunning("stopped")));

    expect(await isRunning("left")).toBe(true);
    await pi.kill("SIGKILL");
    await until(async () => !(await isRunning("left")));
  },
);
