// A call on its way from another agent's spelling to ours.

export type Input = Record<string, unknown>;

export interface Draft {
  tool: string;
  args: Input;
  /** What the model should know about how its call was read. Added to the result. */
  notes: string[];
  /** Why the call cannot be honoured, and so must not run. */
  refusal?: string;
}

/** The tools of the agent that made a call. */
export interface Toolbox {
  /** Whether it can call the tool, outright or through `use_tool`. */
  has(name: string): boolean;
  /** Whether the tool is reached only through `use_tool`. */
  isRare(name: string): boolean;
  /** Undefined for a name that no tool has. */
  ownerOf(name: string): "rig" | "pi" | "other" | undefined;
  /** The name of the rig's tool that has this alias. */
  aliased(name: string): string | undefined;
}

export type Mender = (draft: Draft, toolbox: Toolbox) => void;

/** Some models fill in every parameter, if only with nothing. */
export function isBlank(value: unknown): boolean {
  return value === undefined || value === null || value === "" || (Array.isArray(value) && value.length === 0);
}

export function isYes(value: unknown): boolean {
  return value === true || value === "true";
}

/** Removes these arguments, and returns the first that says something. */
export function take(args: Input, ...keys: string[]): unknown {
  const values = keys.map((key) => args[key]);
  for (const key of keys) delete args[key];
  return values.find((value) => !isBlank(value));
}

/** Moves an argument to its name here. One that contradicts that name stays, to be reported as unknown. */
export function rename(args: Input, name: string, ...spellings: string[]): void {
  for (const spelling of spellings.filter((key) => Object.hasOwn(args, key))) {
    if (isBlank(args[name])) args[name] = args[spelling];
    if (args[name] === args[spelling] || isBlank(args[spelling])) delete args[spelling];
  }
}

/** Nobody waits for over an hour in round thousands of seconds, nor for over a day. */
const LEAST_ROUND_MS = 5000;
const DAY_SECONDS = 86_400;

/** Our `timeout` is in seconds, and the other agents' in milliseconds. */
export function mendTimeout({ args, notes }: Draft): void {
  const timeout = Number(args.timeout);
  if (timeout > DAY_SECONDS || (timeout >= LEAST_ROUND_MS && timeout % 1000 === 0)) {
    args.timeout = timeout / 1000;
    notes.push(`timeout is in seconds here; ${timeout} was taken as milliseconds, so as ${args.timeout} s.`);
  }
  const key = ["timeout_ms", "timeoutMs"].find((name) => Number(args[name]) > 0);
  if (key && isBlank(args.timeout)) args.timeout = Number(take(args, key)) / 1000;
}
