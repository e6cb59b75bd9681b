// Everyday steps with real tools, in a plain shell and through the rig.
// TOOLCHAINS=git,npm picks toolchains or single scenarios. TWIN=shell or TWIN=yolo is a control, which must not differ.
import { errorMessage } from "../src/kit/output/text.ts";
import type { Figure } from "./measure.ts";
import { download } from "./toolchains/downloads.ts";
import { IS_ROOT, missingPrograms } from "./toolchains/programs.ts";
import { describeFindings, describeQuestions, figuresOf } from "./toolchains/report.ts";
import { startRig } from "./toolchains/rig.ts";
import { playScenario, type StartTwin, type Trial } from "./toolchains/runner.ts";
import { FORMS, type Scenario } from "./toolchains/scenario.ts";
import { scenariosNamed } from "./toolchains/scenarios/index.ts";
import { Shell } from "./toolchains/shell.ts";

const SCENARIOS_AT_ONCE = 2;
const TWINS: Record<string, StartTwin> = {
  rig: (home) => startRig(home),
  yolo: (home) => startRig(home, "--perm", "yolo"),
  shell: async (home) => new Shell(home),
};

const namesOf = (scenarios: Scenario[]): string => scenarios.map(({ name }) => name).join(", ");

async function playForms(scenario: Scenario, start: StartTwin): Promise<Trial[]> {
  const missing = missingPrograms(scenario);
  if (missing.length > 0) throw new Error(`it needs ${missing.join(", ")}`);
  const began = performance.now();
  const trials: Trial[] = [];
  // In turn, or pgrep in one form would find the other's command.
  for (const form of FORMS) trials.push(...(await playScenario(scenario, form, start)));
  const seconds = ((performance.now() - began) / 1000).toFixed(0);
  const heading = `${scenario.name}: ${scenario.steps.length} steps in ${seconds} s`;
  console.log([`\n${heading}`, ...describeQuestions(trials), ...describeFindings(trials)].join("\n"));
  return trials;
}

export default async function toolchains(): Promise<Figure[]> {
  const start = TWINS[process.env.TWIN || "rig"];
  if (!start) throw new Error(`TWIN is one of ${Object.keys(TWINS).join(", ")}.`);
  const chosen = scenariosNamed(process.env.TOOLCHAINS?.split(",").filter(Boolean) ?? []);
  const leftOut = chosen.filter(({ refusesRoot }) => refusesRoot && IS_ROOT);
  const scenarios = chosen.filter((scenario) => !leftOut.includes(scenario));
  if (scenarios.some(({ usesDownloads }) => usesDownloads)) download();

  const played = new Map<Scenario, Trial[]>();
  const waiting = scenarios.values();
  const work = async (): Promise<void> => {
    for (const scenario of waiting) {
      try {
        played.set(scenario, await playForms(scenario, start));
      } catch (error) {
        console.log(`\nNOT RUN ${scenario.name}: ${errorMessage(error)}`);
      }
    }
  };
  await Promise.all(Array.from({ length: SCENARIOS_AT_ONCE }, work));

  const trials = scenarios.flatMap((scenario) => played.get(scenario) ?? []);
  const notRun = scenarios.filter((scenario) => !played.has(scenario));
  return [
    ...figuresOf(trials),
    { name: "Scenarios not run", value: notRun.length, unit: "", atMost: 0, detail: namesOf(notRun) },
    { name: "Scenarios that root cannot run", value: leftOut.length, unit: "", detail: namesOf(leftOut) },
  ];
}
