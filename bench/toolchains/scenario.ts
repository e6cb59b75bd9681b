// What a scenario is made of. In its files, variables and commands, `{{NAME}}` stands for that variable's value.
import type { Home } from "../../test/harness/home.ts";

export interface Step {
  /** As a developer or a model would type it. */
  run: string;
  /** The output that matters. The plain shell must print it, and the twin must print the same. */
  shows?: RegExp;
  /** The exit code in the plain shell, if not 0. */
  exits?: number;
  /** The next step uses what this one leaves running, so both run in the same twin. */
  leavesRunning?: boolean;
}

/** Starts something on the host, adds its variables to the home's, and has it end with the home. */
export type StandIn = (home: Home) => Promise<void>;

export interface Scenario {
  name: string;
  /** Programs beyond those that every scenario needs. */
  needs?: string[];
  /** Its tool refuses to run as root. */
  refusesRoot?: boolean;
  /** It installs or runs packages that are downloaded once. */
  usesDownloads?: boolean;
  standIns?: StandIn[];
  env?: Record<string, string>;
  /** By their path in the project, or from `~/`. An object is written as JSON. */
  files?: Record<string, string | object>;
  /** What the user did in their own shell before, in the project's top folder. */
  setup?: string[];
  /** The folder of the project in which the steps run. */
  startsIn?: string;
  steps: Step[];
}

/** Models often pipe a command, which hides its exit code. */
export const FORMS = ["plain", "piped"] as const;
export type Form = (typeof FORMS)[number];

const TAIL = "2>&1 | tail -n 20";

export function inForm(command: string, form: Form): string {
  if (form === "plain") return command;
  const isSimple = !/[;&|<>\n]/.test(command);
  return isSimple ? `${command} ${TAIL}` : `{ ${command}\n} ${TAIL}`;
}

export function fillIn(text: string, env: NodeJS.ProcessEnv): string {
  return text.replace(/\{\{([A-Z_]+)\}\}/g, (_whole, name: string) => {
    const value = env[name];
    if (value === undefined) throw new Error(`No stand-in sets ${name}.`);
    return value;
  });
}
