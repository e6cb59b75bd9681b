import { createContext, Script } from "node:vm";
import { errorCode, errorMessage } from "../../kit/output/text.ts";
import type { LogLine } from "./log.ts";

const TIME_LIMIT_MS = 1000;
const filterScript = new Script("lines.filter((line) => pattern.test(line.text))");
const scope = createContext({});

export type LineFilter = (lines: readonly LogLine[]) => LogLine[];

/** Keeps the lines that match, in any letter case. It runs in a context so that a runaway pattern can be stopped. */
export function lineFilter(source: string): LineFilter {
  let pattern: RegExp;
  try {
    pattern = new RegExp(source, "i");
  } catch (error) {
    throw new Error(`${errorMessage(error)}. Put a backslash before characters such as ( [ + to match them as text.`);
  }
  return (lines) => {
    try {
      return filterScript.runInContext(Object.assign(scope, { lines, pattern }), { timeout: TIME_LIMIT_MS });
    } catch (error) {
      if (errorCode(error) !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
      throw new Error(`The pattern ${source} is too slow to match. Use one without nested repeats.`);
    } finally {
      scope.lines = undefined;
    }
  };
}
