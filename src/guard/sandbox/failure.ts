// Tells whether the sandbox is why a command failed.
import { dirname, join, relative, resolve } from "node:path";
import { escapeWildcards } from "../../kit/storage/glob.ts";
import { isWithin } from "../../kit/storage/paths.ts";
import { judgePath } from "../policy/paths.ts";
import type { Situation } from "../policy/types.ts";
import type { Confined, Sandbox } from "./sandbox.ts";
import { HIDDEN_NOTE } from "./stand-ins.ts";

export interface Cause {
  what: string;
  /** The one rule that would let it through. */
  rule?: string;
}

const BLOCKED_WRITE = /Read-only file system|\bEROFS\b|(Device or )?resource busy|could not (write|set|lock) config/i;
const NOT_REPLACED =
  /unable to (?:unlink(?: old)?|create file) '?(.+?)'?: (?:Read-only file system|Device or resource busy)/g;
const NO_ROUTE =
  /Could not resolve host|Temporary failure in name resolution|\bEAI_AGAIN\b|Network is unreachable|\bENETUNREACH\b/i;
const NO_LOGIN =
  /could not read Username|\bE(401|NEEDAUTH)\b|gh auth login|Unable to locate credentials|Permission denied \(publickey/i;
const NO_SERVICE = /(connect to|dial unix|on socket).*(docker|\.sock|\/run\/|\bbus\b)/i;
const LOCAL_PORT = /(?:localhost|127\.0\.0\.1|::1)\D{1,12}(\d{2,5})/g;

export async function causeOf(
  { command, output }: { command: string; output: string },
  { sandbox, launch, situation }: { sandbox: Sandbox; launch: Confined; situation: Situation },
): Promise<Cause | undefined> {
  const blocked = output.split("\n").find((line) => BLOCKED_WRITE.test(line));
  if (blocked?.includes(".git/config")) return { what: "it keeps git's config read-only" };
  if (blocked) return blockedWrite(blocked, situation);
  if (/^bwrap: /m.test(output)) return { what: "it could not be set up for this command" };
  const named = [...`${output}\n${command}`.matchAll(LOCAL_PORT)].map(([, port]) => Number(port));
  const services = named.length > 0 ? await sandbox.ports.services() : new Map();
  const port = named.find((candidate) => services.has(candidate) && !sandbox.ports.isAdmitted(candidate));
  if (port) return { what: `the service on localhost:${port} is outside it`, rule: `host:localhost:${port}` };
  if (NO_ROUTE.test(output)) return { what: "only programs that use HTTP_PROXY reach the network from it" };
  if (NO_SERVICE.test(output)) return { what: "it hides the sockets of other programs" };
  const secret = launch.mounts.hidden.find((path) => output.includes(relative(situation.places.project, path)));
  if (secret && !situation.caller.child) return { what: `it hides ${secret}`, rule: `read:${escapeWildcards(secret)}` };
  if (secret || NO_LOGIN.test(output) || output.includes(HIDDEN_NOTE)) return { what: "it hides credentials" };
  if (/not (an )?empty/i.test(output) && situation.files.list(situation.caller.cwd).every((name) => name === ".pi")) {
    return { what: "it keeps a .pi folder in the project while a command runs" };
  }
  return undefined;
}

function blockedWrite(complaint: string, situation: Situation): Cause {
  const { files, places, caller } = situation;
  // It starts with the program, as in `/bin/bash: line 1: a.txt: Read-only file system`.
  const line = complaint.replace(/^\S+: /, "");
  const written = /['"‘`](\/[^'"’`]+)['"’`]/.exec(line)?.[1] ?? line.match(/(?<=^|\s)\/[^\s:]+/g)?.at(-1);
  if (!written) return { what: "it blocked a write" };
  const path = files.real(resolve(caller.cwd, written));
  let folder = dirname(path);
  while (files.kind(folder) !== "folder") folder = dirname(folder);
  const isNarrow =
    !isWithin(folder, places.home) && !isWithin(folder, places.project) && !isWithin(places.project, folder);
  const isOrdinary = judgePath(path, "write", "sandbox", situation).every(({ code }) => code === "outside");
  const isShared = [".config", ".local", ".local/bin", ".local/share"].some(
    (route) => folder === join(places.home, route),
  );
  const rule = isNarrow && isOrdinary && !isShared ? `write:${escapeWildcards(folder)}/*` : undefined;
  return { what: `it blocked a write to ${path}`, rule };
}

/** What git leaves undone in the sandbox, often while it still reports success. */
export function undoneByGit(output: string): string[] {
  const stuck = [...output.matchAll(NOT_REPLACED)].map(([, file]) => file);
  const finish = "git status shows them. Restore or remove them in a command of its own, which the user can let out.";
  return [
    ...(output.includes("could not write config file") ? ["git's config is read-only here."] : []),
    ...(stuck.length > 0 ? [`git left these protected files as they were: ${stuck.join(", ")}. ${finish}`] : []),
  ];
}
