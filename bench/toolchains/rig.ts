// Real Pi with the rig, a model that calls bash, and a user who wants to be asked only once.
import { setTimeout as sleep } from "node:timers/promises";
import type { Home } from "../../test/harness/home.ts";
import { type Dialog, type DialogAnswer, RpcPi, type ToolOutcome } from "../../test/harness/rpc.ts";
import { type Outcome, STEP_LIMIT_SECONDS, type Twin } from "./twin.ts";

const REMEMBER = /always for this project/i;
const SANDBOX_LINE = /^\[sandbox\]/m;
const EXIT_CODE = /^Command exited with code (\d+)$/gm;
const CUT_SHORT = /^Command (timed out|aborted|terminated)/m;
/** How long a question may trail the last command and still be counted. */
const LATE_QUESTION_MS = 150;

function answerTo({ options }: Dialog): DialogAnswer {
  if (!options) return true;
  return options.find((option) => REMEMBER.test(option)) ?? options[0];
}

function readResult({ text, isError }: ToolOutcome): Omit<Outcome, "questions"> {
  const lastCode = [...text.matchAll(EXIT_CODE)].at(-1)?.[1];
  const failure = lastCode === undefined ? undefined : Number(lastCode);
  const isRefused = isError && failure === undefined && !CUT_SHORT.test(text);
  return { code: isError ? failure : 0, output: text, isTold: isRefused || SANDBOX_LINE.test(text) };
}

export async function startRig(home: Home, ...args: string[]): Promise<Twin> {
  const pi = await RpcPi.start(home, ...args);
  let questions: string[] = [];
  pi.onDialog = (dialog) => {
    const answer = answerTo(dialog);
    questions.push(`${dialog.title.replace(/\s+/g, " ")} => ${answer}`);
    return answer;
  };
  return {
    async run(command) {
      questions = [];
      const result = await pi.tool("bash", { command, timeout: STEP_LIMIT_SECONDS });
      return { ...readResult(result), questions };
    },
    async close() {
      await sleep(LATE_QUESTION_MS);
      await pi.quit();
    },
  };
}
