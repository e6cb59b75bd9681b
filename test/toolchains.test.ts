// The quick part of `./rig bench toolchains`, and proof that its comparison can fail.
import { describe, expect, test } from "vitest";
import { missingPrograms } from "../bench/toolchains/programs.ts";
import { describeTrial, faultsOf } from "../bench/toolchains/report.ts";
import { startRig } from "../bench/toolchains/rig.ts";
import { playScenario } from "../bench/toolchains/runner.ts";
import { FORMS } from "../bench/toolchains/scenario.ts";
import { scenariosNamed } from "../bench/toolchains/scenarios/index.ts";
import { COMMITTED, SHOP } from "../bench/toolchains/scenarios/shop.ts";
import { Shell } from "../bench/toolchains/shell.ts";
import { lacks } from "./harness/index.ts";
import { lacksSandbox } from "./harness/sandbox.ts";

const QUICK = ["git-local", "git-history", "sign-key", "monorepo", "dotenv", "shell"];

describe.skipIf(lacksSandbox())("with bubblewrap, no step differs silently or asks twice", () => {
  for (const scenario of scenariosNamed(QUICK)) {
    const title = [scenario.name, ...(scenario.needs ?? [])].join(", with ");
    test.skipIf(lacks(...missingPrograms(scenario))).for(FORMS)(`${title}: %s`, async (form) => {
      const trials = await playScenario(scenario, form, startRig);
      const faulty = trials.filter((trial) => faultsOf(trial).length > 0);
      expect(faulty.map(describeTrial).join("\n")).toBe("");
    });
  }
});

describe("the comparison", () => {
  const scenarioOf = (...steps) => ({ name: "trial", files: SHOP, setup: COMMITTED, steps });
  /** A shell that runs `instead` in place of a command with "echo one". */
  const faultyShell = (instead, more) => async (home) => {
    const shell = new Shell(home);
    const run = async (command) => ({ ...(await shell.run(command.replace("echo one", instead))), ...more });
    return { run, close: () => shell.close() };
  };
  const play = (instead, more = {}) =>
    playScenario(scenarioOf({ run: "echo one", shows: /one/ }, { run: "true" }), "plain", faultyShell(instead, more));

  test.for([
    ["echo one; false", "exit code"],
    ["echo two", "key output"],
    ["echo one; touch ~/.config/made", "~/.config/made"],
    ["echo one; chmod +x README.md", "README.md"],
    ["echo one; touch .git/hooks/pre-push", "hooks/pre-push"],
    ["echo one; git config pull.rebase true", "git config"],
    ["echo one; git branch other", "git refs"],
  ])("finds `%s`, and does not blame the next step", async ([instead, named]) => {
    const [first, next] = await play(instead);
    expect(first.differences.join()).toContain(named);
    expect([faultsOf(first), next.verdict]).toEqual([["SILENT"], "same"]);
  });

  test("lets a difference pass that is told, but not a second question", async () => {
    const [told] = await play("false", { isTold: true });
    expect([told.verdict, faultsOf(told)]).toEqual(["told", []]);
    const asked = await play("echo one", { questions: ["May I?", "And this?"] });
    expect(faultsOf(asked.at(-1))).toEqual(["MORE THAN ONE QUESTION", "ASKED AGAIN"]);
  });

  test("refuses a step that fails in the plain shell too", async () => {
    const playing = playScenario(scenarioOf({ run: "false" }), "plain", faultyShell(""));
    await expect(playing).rejects.toThrow("does not work in the plain shell");
  });
});
