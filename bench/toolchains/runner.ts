// Plays a scenario in the plain shell, then twice in its twin: as a new user, and with the answers remembered.
import { isDeepStrictEqual } from "node:util";
import type { Home } from "../../test/harness/home.ts";
import { differences, keyOutput, type Observation } from "./compare.ts";
import { type Form, fillIn, inForm, type Scenario, type Step } from "./scenario.ts";
import { Shell } from "./shell.ts";
import { stateOf } from "./state.ts";
import type { Outcome, Twin } from "./twin.ts";
import { openWorkplace, startAfresh } from "./workplace.ts";

export type StartTwin = (home: Home) => Promise<Twin>;
type Round = "first" | "repeat";

/** One step, in one form and round. */
export interface Trial {
  scenario: string;
  step: Step;
  form: Form;
  round: Round;
  verdict: "same" | "told" | "silent";
  differences: string[];
  shell: Outcome;
  twin: Outcome;
}

interface Play {
  home: Home;
  scenario: Scenario;
  form: Form;
}

interface Expected {
  step: Step;
  shell: Observation;
}

function runStep(twin: Twin, step: Step, { home, form }: Play): Promise<Outcome> {
  return twin.run(inForm(fillIn(step.run, home.env), form));
}

async function observe(twin: Twin, step: Step, play: Play): Promise<Observation> {
  const outcome = await runStep(twin, step, play);
  return { ...outcome, state: await stateOf(play.home) };
}

/** A step that fails in both twins would count as the same, and prove nothing. */
function checkItWorks(step: Step, outcome: Outcome, { scenario, form }: Play): void {
  const hasRightCode = form === "piped" || outcome.code === (step.exits ?? 0);
  const hasKeyOutput = !step.shows || keyOutput(step, outcome) !== undefined;
  if (hasRightCode && hasKeyOutput) return;
  const what = `${scenario.name}: "${step.run}" (${form})`;
  throw new Error(`${what} does not work in the plain shell. It ended with ${outcome.code}:\n${outcome.output}`);
}

async function playInShell(play: Play): Promise<Expected[]> {
  await startAfresh(play.home, play.scenario);
  const shell = new Shell(play.home);
  const expected: Expected[] = [];
  try {
    for (const step of play.scenario.steps) {
      const seen = await observe(shell, step, play);
      checkItWorks(step, seen, play);
      expected.push({ step, shell: seen });
    }
    return expected;
  } finally {
    await shell.close();
  }
}

/**
 * Plays from step `from`, after the plain shell has done those before it.
 * It stops where the files part, so that one fault is not counted against the later steps too.
 */
async function playInTwin(play: Play, start: StartTwin, expected: Expected[], from: number, round: Round) {
  const { home, scenario, form } = play;
  await startAfresh(home, scenario);
  const earlier = new Shell(home);
  const trials: Trial[] = [];
  let twin: Twin | undefined;
  try {
    for (const { step } of expected.slice(0, from)) await runStep(earlier, step, play);
    twin = await start(home);
    for (const { step, shell } of expected.slice(from)) {
      const seen = await observe(twin, step, play);
      const previous = trials.at(-1);
      const inherited = previous?.step.leavesRunning ? previous.differences : [];
      const found = differences(step, shell, seen).filter((difference) => !inherited.includes(difference));
      const verdict = found.length === 0 ? "same" : seen.isTold ? "told" : "silent";
      trials.push({ scenario: scenario.name, step, form, round, verdict, differences: found, shell, twin: seen });
      if (!step.leavesRunning && !isDeepStrictEqual(shell.state, seen.state)) break;
    }
    return trials;
  } finally {
    await twin?.close();
    await earlier.close();
  }
}

export async function playScenario(scenario: Scenario, form: Form, start: StartTwin): Promise<Trial[]> {
  const play = { home: await openWorkplace(scenario), scenario, form };
  try {
    const expected = await playInShell(play);
    const playRound = async (round: Round): Promise<Trial[]> => {
      const trials: Trial[] = [];
      while (trials.length < expected.length) {
        trials.push(...(await playInTwin(play, start, expected, trials.length, round)));
      }
      return trials;
    };
    return [...(await playRound("first")), ...(await playRound("repeat"))];
  } finally {
    await play.home.dispose();
  }
}
