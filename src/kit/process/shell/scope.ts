import type { Arg } from "./types.ts";

const MAX_FOLDERS = 8;
const MAX_VARIABLES = 200;

/** What is known about the shell's state at one point of a script. */
export interface ShellState {
  /** Every folder that it may be in; undefined when that cannot be told. */
  folders: readonly string[] | undefined;
  variables: ReadonlyMap<string, Arg>;
}

/** The state after one of two paths was taken. */
export function either(one: ShellState, other: ShellState): ShellState {
  if (one === other) return one;
  const folders = one.folders && other.folders && [...new Set([...one.folders, ...other.folders])];
  const names = new Set([...one.variables.keys(), ...other.variables.keys()]);
  const merged = [...names].map((name): [string, Arg] => {
    const value = one.variables.get(name);
    return [name, value && value === other.variables.get(name) ? value : { text: `$${name}`, kind: "unknown" }];
  });
  return { folders: folders && folders.length <= MAX_FOLDERS ? folders : undefined, variables: new Map(merged) };
}

export function withVariable(scope: ShellState, name: string, value: Arg): ShellState {
  // One that is not followed counts as unknown.
  if (scope.variables.size >= MAX_VARIABLES && !scope.variables.has(name) && !SHELL_VARIABLES.test(name)) return scope;
  return { ...scope, variables: new Map(scope.variables).set(name, value) };
}

const SHELL_VARIABLES =
  /^(PATH|IFS|CDPATH|GLOBIGNORE|HOME|PWD|OLDPWD|ENV|PS4|BASH\w*|\w*OPTS|EXECIGNORE|POSIXLY_CORRECT|RANDOM|SRANDOM|OPTIND|HISTCMD|SECONDS|path|cdpath)$/;
const COSMETIC =
  /^((LC_\w+|LANG|TZ|NO_COLOR|FORCE_COLOR|COLUMNS|LINES|TERM|CI|GIT_OPTIONAL_LOCKS)=[\w./+-]*|(GIT_)?PAGER=(cat)?)$/;

/** Whether `NAME=value` in a program's environment leaves what it does unchanged. */
export function isCosmetic(setting: string): boolean {
  return COSMETIC.test(setting);
}

/** Whether assigning this variable can change what later commands do. */
export function steersCommands(name: string, env: NodeJS.ProcessEnv): boolean {
  return SHELL_VARIABLES.test(name) || Object.hasOwn(env, name);
}
