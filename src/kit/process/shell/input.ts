// What a command has on its standard input.
import type { Redirection } from "unbash";
import type { Files } from "../disk.ts";
import { accessesOf } from "./accesses.ts";
import type { ShellState } from "./scope.ts";
import { literal } from "./types.ts";

const COMPUTED = /[$`~*?[{(]/;
const DEVICE = /^\/(dev|proc)\//;

export function redirectsInput(redirects: readonly Redirection[]): boolean {
  return redirects.some(isInward);
}

/** Whether they surely give it a text or a regular file. ripgrep takes `/dev/null` for no input at all. */
export function redirectsFromText(redirects: readonly Redirection[], scope: ShellState, files: Files): boolean {
  const [redirect, ...more] = redirects.filter(isInward);
  if (!redirect || more.length > 0 || redirect.descriptor) return false;
  if (redirect.type === "HereDoc" || redirect.type === "HereString") return true;
  const { operator, target } = redirect;
  if (operator !== "<" || !target || COMPUTED.test(target.text)) return false;
  const sources = accessesOf({ arg: literal(target.value), use: "read" }, scope, files);
  return sources.length > 0 && sources.every(({ path }) => path && !DEVICE.test(files.real(path)));
}

function isInward({ operator }: Redirection): boolean {
  return operator.startsWith("<");
}

/** Whether one of them takes the place of a pipe's end, as `0>/dev/null` does too. */
export function replacesInput(redirects: readonly Redirection[]): boolean {
  return redirects.some((redirect) => isInward(redirect) || isOfInput(redirect));
}

function isOfInput({ descriptor }: Redirection): boolean {
  return descriptor?.type === "FileDescriptor" && descriptor.value === 0;
}
