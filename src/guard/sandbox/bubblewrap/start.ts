// How a command enters the namespaces. Its text is in no wrapper's arguments, where `pgrep -f` would find it.
import { readFileSync } from "node:fs";
import { shellQuote } from "../../../kit/process/processes.ts";
import type { Cell } from "./cell.ts";
import type { Namespaces } from "./namespaces.ts";
import { systemCallFilter } from "./system-calls.ts";

/** Processes and threads of one command. */
const MAX_TASKS = 8192;
const ISOLATION = ["--unshare-user", "--unshare-ipc", "--cap-drop", "ALL"];
const START_SCRIPT = "/dev/.start";
// nsenter and bwrap outwait the command, so that it has time to handle a signal sent to its group.
const OUTER_SCRIPT = `trap '' INT TERM HUP USR1 USR2
exec "$0" -t "$1" -U -n -p -m --preserve-credentials "$2" --chdir "$(pwd -P)" --args 8 /bin/sh ${START_SCRIPT} 8<"$3" 9<"$4"`;

export function startCommand(argv: string[], options: string[], cell: Cell, namespaces: Namespaces): string[] {
  const { bwrap, nsenter, env, prlimit } = namespaces.programs;
  const limit = prlimit ? [prlimit, `--nproc=${taskLimit()}`] : [];
  const script = `exec ${[...limit, env, "--default-signal", ...argv].map(shellQuote).join(" ")} 9<&-\n`;
  const filter = systemCallFilter();
  const all = [
    ...ISOLATION,
    ...options,
    "--ro-bind",
    cell.file(script),
    START_SCRIPT,
    ...(filter ? ["--seccomp", "9"] : []),
  ];
  if (all.some((word) => word.includes("\0"))) throw new Error("Not run: a variable holds a NUL character. Remove it.");
  const files = [cell.file(`${all.join("\0")}\0`), cell.file(filter ?? "")].map((path) => namespaces.fromOutside(path));
  return ["/bin/sh", "-c", OUTER_SCRIPT, nsenter, `${namespaces.pid}`, bwrap, ...files];
}

/** Before Linux 5.14 the limit counts all of the user's tasks, so those that run now are added. */
function taskLimit(): number {
  const running = Number(/\/(\d+)/.exec(readFileSync("/proc/loadavg", "utf8"))?.[1] ?? 0);
  const own = /^Max processes +(\d+)/m.exec(readFileSync("/proc/self/limits", "utf8"))?.[1];
  return Math.min(MAX_TASKS + running, Number(own ?? Infinity));
}
