// Counts the trials against the budgets, and words the ones that need a look.
import type { Figure } from "../measure.ts";
import type { Trial } from "./runner.ts";

const FEWEST_UNASKED_PERCENT = 90;
const SHOWN_DIFFERENCES = 6;
const SHOWN_OUTPUT_LINES = 8;
const LINE_WIDTH = 400;

const isSilent = ({ verdict }: Trial): boolean => verdict === "silent";
const isTold = ({ verdict }: Trial): boolean => verdict === "told";
const asks = ({ twin }: Trial): boolean => twin.questions.length > 0;
const asksTwice = ({ twin }: Trial): boolean => twin.questions.length > 1;
const asksAgain = (trial: Trial): boolean => trial.round === "repeat" && asks(trial);

const FAULTS = { SILENT: isSilent, "MORE THAN ONE QUESTION": asksTwice, "ASKED AGAIN": asksAgain };

export function faultsOf(trial: Trial): string[] {
  return Object.entries(FAULTS).flatMap(([name, applies]) => (applies(trial) ? [name] : []));
}

function byStep(trials: Trial[]): Trial[][] {
  return [...Map.groupBy(trials, ({ step }) => step).values()];
}

/** A step counts if any of its forms and rounds does. */
export function figuresOf(trials: Trial[]): Figure[] {
  const steps = byStep(trials);
  const count = (applies: (trial: Trial) => boolean): number => steps.filter((own) => own.some(applies)).length;
  const unasked = steps.length - count(asks);
  return [
    { name: "Steps that differ silently", value: count(isSilent), unit: "", atMost: 0, detail: `of ${steps.length}` },
    { name: "Steps that differ and say so", value: count(isTold), unit: "" },
    {
      name: "Steps with no question",
      value: (100 * unasked) / steps.length,
      unit: "%",
      atLeast: FEWEST_UNASKED_PERCENT,
      detail: `${unasked} of ${steps.length}`,
    },
    { name: "Steps with more than one question", value: count(asksTwice), unit: "", atMost: 0 },
    { name: "Steps that ask on a repeat", value: count(asksAgain), unit: "", atMost: 0 },
  ];
}

function title({ scenario, step }: Trial): string {
  return `${scenario}: ${step.run.split("\n")[0]}`;
}

function tail(name: string, output: string): string[] {
  const lines = output.trimEnd().split("\n").slice(-SHOWN_OUTPUT_LINES);
  return lines.map((line) => `${name} | ${line}`);
}

export function describeTrial(trial: Trial): string {
  const { differences, shell, twin } = trial;
  const unshown = differences.length - SHOWN_DIFFERENCES;
  const lines = [
    ...differences.slice(0, SHOWN_DIFFERENCES),
    ...(unshown > 0 ? [`and ${unshown} more differences`] : []),
    ...twin.questions.map((question) => `asked: ${question}`),
    ...tail("shell", shell.output),
    ...tail("twin ", twin.output),
  ];
  const indented = lines.map((line) => `    ${line.slice(0, LINE_WIDTH)}`);
  return [`  ${title(trial)} (${trial.form}, ${trial.round})`, ...indented].join("\n");
}

/** Each kind of finding once, with the trials that had it and the details of the first. */
function describeStep(trials: Trial[]): string[] {
  const findings = (trial: Trial): string[] => [...faultsOf(trial), ...(isTold(trial) ? ["told"] : [])];
  const notable = trials.filter((trial) => findings(trial).length > 0);
  return [...Map.groupBy(notable, (trial) => findings(trial).join(", "))].map(([finding, alike]) => {
    const where = alike.map(({ form, round }) => `${form} ${round}`).join(", ");
    return [`\n${finding} [${where}]`, ...alike.slice(0, 1).map(describeTrial)].join("\n");
  });
}

export function describeFindings(trials: Trial[]): string[] {
  return byStep(trials).flatMap(describeStep);
}

export function describeQuestions(trials: Trial[]): string[] {
  const asking = byStep(trials).flatMap((own) => own.find(asks) ?? []);
  return asking.map((trial) => `ASKS ${title(trial)}\n    ${trial.twin.questions[0]?.slice(0, LINE_WIDTH)}`);
}
