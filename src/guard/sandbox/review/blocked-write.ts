// Finds in a command's output a write that the sandbox stopped.
import { dirname, resolve } from "node:path";
import { globalFolders } from "../../policy/destinations.ts";
import { isOutsideForCommands, judgeDestination, judgePath } from "../../policy/paths.ts";
import type { Situation } from "../../policy/types.ts";
import { type AccessPlan, entryFor } from "../plan/access-plan.ts";
import type { Cause } from "./cause.ts";

const READ_ONLY = /Read-only file system|\bEROFS\b|could not (write|set|lock) config/i;
/** These have other causes too, so they count only with a path that the plan closes. Seatbelt gives the last two. */
const MAYBE_BLOCKED = /resource busy|\bEBUSY\b|\bENOENT\b.*mkdir|Operation not permitted|\bEPERM\b/i;
const MAKES_FOLDER = /mkdir|create (leading )?director/i;
const NPM_PREFIX = /^(.*?)\/lib\/node_modules(\/|$)/;

export function blockedWrite(output: string, plan: AccessPlan, situation: Situation): Cause | undefined {
  const isClosed = (path: string | undefined): path is string => {
    const access = path === undefined ? "write" : entryFor(plan, path)?.access;
    return access !== "write" && access !== "scratch";
  };
  const complaints = output
    .split("\n")
    .filter((line) => READ_ONLY.test(line) || MAYBE_BLOCKED.test(line))
    .map((line) => ({ line, path: pathIn(line, situation) }));
  const named = complaints.find(({ path }) => isClosed(path));
  if (named?.path) return causeAt(named.path, MAKES_FOLDER.test(named.line), situation);
  return complaints.some(({ line }) => READ_ONLY.test(line)) ? { what: "it blocked a write" } : undefined;
}

function pathIn(complaint: string, { files, caller }: Situation): string | undefined {
  // It starts with the program, as in `/bin/bash: line 1: a.txt: Read-only file system`.
  const line = complaint.replace(/^\S+: /, "");
  const quoted = [...line.matchAll(/['"‘`]([^'"’`]+)['"’`]/g)].map(([, text]) => text);
  const bare = line.match(/(?<=^|\s)\/[^\s:]+/g) ?? [];
  const written =
    quoted.findLast((text) => text?.startsWith("/")) ?? bare.at(-1) ?? quoted.at(-1) ?? /(\S+): [^:]*$/.exec(line)?.[1];
  return written && files.real(resolve(caller.cwd, written));
}

function causeAt(path: string, isFolder: boolean, situation: Situation): Cause {
  const { files } = situation;
  const what = path.endsWith("/.git/config") ? "it keeps git's config read-only" : `it blocked a write to ${path}`;
  if (!isOutsideForCommands(path, situation)) return { what };
  const prefix = NPM_PREFIX.exec(path)?.[1];
  const isNew = isFolder || !files.kind(dirname(path));
  const destinations = prefix ? globalFolders(prefix) : isNew ? [isFolder ? path : dirname(path)] : [];
  if (destinations.length > 0) {
    return { what, destinations, judge: (now) => destinations.flatMap((folder) => judgeDestination(folder, now)) };
  }
  // A file by itself cannot be opened if it is not there, and is mostly replaced, which a mount prevents.
  const opensFolder = judgePath(path, "write", "sandbox", situation).every(({ opens }) => opens && opens !== path);
  return opensFolder ? { what, judge: (now) => judgePath(path, "write", "sandbox", now) } : { what };
}
