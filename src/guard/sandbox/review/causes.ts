// Works out how the sandbox may have changed what a command did, whatever its exit code.
import { basename, relative } from "node:path";
import type { CommandEnd } from "../../../kit/ports/guard.ts";
import { isWithin } from "../../../kit/storage/paths.ts";
import { judgeUse } from "../../policy/lending.ts";
import { rootOf } from "../../policy/paths.ts";
import type { Outline, Situation } from "../../policy/types.ts";
import type { Asking, Want } from "../asking.ts";
import { loginWant, variablesWant } from "../foresee.ts";
import { type AccessPlan, hiddenIn } from "../plan/access-plan.ts";
import { topOf } from "../plan/project.ts";
import { HIDDEN_NOTE } from "../plan/stand-ins.ts";
import { npmLogins } from "../registries.ts";
import { blockedWrite } from "./blocked-write.ts";
import type { Cause } from "./cause.ts";
import { unseenProcesses } from "./unseen-processes.ts";

const NOT_REPLACED =
  /unable to (?:unlink(?: old)?|create file) '?(.+?)'?: (?:Read-only file system|Device or resource busy)/g;
const COMPLAINT =
  /missing|not (set|defined|found|provided)|required|undefined|unset|unbound|invalid|empty|error|must|need|\b(no|set) /i;
const NO_REGISTRY_LOGIN =
  /\bE(401|403|404|NEEDAUTH)\b|FETCH_40[134]|\b40[13]\b|Unauthorized|YN004[01]|Failed to replace env/;
const NO_LOGIN =
  /could not read Username|gh auth login|Unable to locate credentials|Permission denied \(publickey|no password supplied|failed to sign the data|Couldn't load public key/i;
/** Its name may be about any error. */
const PASSED_TEST = /^[ \t]*(ok \d|[✓✔√] |PASS|--- PASS|# Subtest:).*|^.*(\.\.\. ok|\bPASSED\b.*)$/gm;
/** The rest can be told only by their words. */
const BY_WORDS: [RegExp, string][] = [
  [/^(bwrap|sandbox-exec): /m, "it could not be set up for this command"],
  [
    /Could not resolve host|Temporary failure in name resolution|\bEAI_AGAIN\b|Network is unreachable|\bENETUNREACH\b/i,
    "only programs that use HTTP_PROXY reach the network from it",
  ],
  [NO_LOGIN, "it hides credentials"],
  [/Invalid cross-device link|\bEXDEV\b/, "it cannot link or rename from one of its folders to another"],
  [/Failed to connect to (\w+ scope )?bus\b|(cannot|Can't) open display/i, "it hides the desktop's sockets"],
  [/fork: (retry: )?Resource temporarily unavailable|Cannot fork/, "it limits the number of processes"],
];

export interface Evidence extends CommandEnd {
  outline: Outline;
  plan: AccessPlan;
  /** The hidden files that it read. */
  opened: string[];
  withheld: string[];
  asking: Asking;
}

export function findCauses(whole: Evidence, situation: Situation): Cause[] {
  const evidence = { ...whole, output: whole.output.replace(PASSED_TEST, "") };
  const { outline, asking, exitCode } = evidence;
  const secrets = secretsWant([...evidence.opened, ...namedSecrets(evidence, situation)], situation);
  const isOnlyNoted = outline.onlyReads || exitCode === null;
  const certain = [
    ...asking.unmet.splice(0).map((want) => ({ ...want, isOnlyNoted: exitCode === null })),
    ...(secrets ? [{ ...secrets, isSilent: true, isOnlyNoted }] : []),
    ...unseenProcesses(evidence),
  ];
  // What a reader prints is some file's text, and no complaint.
  if (isOnlyNoted) return certain;
  const lacking = [...certain, ...lackedVariables(evidence), ...lackedLogins(evidence, situation)];
  const write = undoneByGit(evidence.output) ?? blockedWrite(evidence.output, evidence.plan, situation);
  if (lacking.length > 0 || asking.hasRefused) return write?.judge ? [...lacking, write] : lacking;
  const guess = write ?? homeSecrets(evidence, situation) ?? byWords(evidence.output);
  return guess ? [guess] : [];
}

/** Of these hidden files, the project's. Programs look into those of the home folder whether they need them or not. */
export function secretsWant(opened: string[], situation: Situation): Want | undefined {
  const folders = [topOf(situation), situation.places.project, ...situation.places.folders];
  const isProjects = (path: string): boolean =>
    folders.some((folder) => folder !== situation.places.home && isWithin(folder, path));
  return useWant([...new Set(opened)].filter(isProjects), situation);
}

function useWant(paths: string[], situation: Situation): Want | undefined {
  if (paths.length === 0) return undefined;
  const shown = (path: string): string => (isWithin(topOf(situation), path) ? relative(rootOf(situation), path) : path);
  return {
    what: `it hides ${paths.map(shown).join(", ")}`,
    judge: (now) => paths.flatMap((path) => judgeUse(path, now)),
  };
}

/** Where a hidden file cannot be opened at all, the error names it. */
function namedSecrets({ output, plan, outline }: Evidence, { caller }: Situation): string[] {
  const refusals = output.split("\n").filter((line) => /not permitted|Permission denied|\bE(PERM|ACCES)\b/i.test(line));
  if (outline.onlyReads) return [];
  return hiddenIn(plan).filter((path) => refusals.some((line) => line.includes(relative(caller.cwd, path))));
}

function homeSecrets({ output, opened, plan }: Evidence, situation: Situation): Cause | undefined {
  const named = hiddenIn(plan).filter((path) => output.includes(path));
  const aws = /Unable to locate credentials/.test(output)
    ? hiddenIn(plan).filter((path) => path.endsWith("/.aws"))
    : [];
  // git and curl look into `.netrc` on their way to another login.
  const read = opened.filter((path) => ![".npmrc", ".netrc"].includes(basename(path)));
  const isLoginFailure = NO_LOGIN.test(output) || output.includes(HIDDEN_NOTE);
  if (named.length > 0) return { what: `it hides ${named.join(", ")}` };
  if (/could not read Username/.test(output) || !isLoginFailure) return undefined;
  return useWant([...read, ...aws], situation) ?? { what: "it hides credentials" };
}

function lackedVariables({ output, withheld, exitCode, asking }: Evidence): Cause[] {
  const lines = output.split("\n").filter((line) => exitCode !== 0 || COMPLAINT.test(line));
  const words = new Set(lines.flatMap((line) => line.match(/\w+/g) ?? []));
  const named = withheld.filter((name) => words.has(name) && !asking.hasRaised(name));
  return named.length > 0 ? [{ ...variablesWant(named), isSilent: true }] : [];
}

function lackedLogins({ output, withheld, opened, asking }: Evidence, situation: Situation): Cause[] {
  const hasLooked = opened.some((path) => basename(path) === ".npmrc") || /npm|yarn/i.test(output);
  if (!hasLooked || !NO_REGISTRY_LOGIN.test(output)) return [];
  const isLacked = (registry: string): boolean => output.includes(registry) && !asking.hasRaised(registry);
  const logins = npmLogins(situation).filter(({ registry }) => isLacked(registry));
  // A package that is not there is no matter of a login, unless it could be a private one.
  const isPlainMiss = /\b(E|FETCH_)404\b/.test(output) && !/['" /]@[\w.-]+(\/|%2f)/i.test(output);
  return isPlainMiss ? [] : logins.map((login) => loginWant(login, withheld));
}

/** What a git that went round the rig's check left undone, often while it still reported success. */
function undoneByGit(output: string): Cause | undefined {
  const stuck = [...output.matchAll(NOT_REPLACED)].map(([, file]) => file);
  if (stuck.length === 0) return undefined;
  const what = `git left these files as they were: ${stuck.join(", ")}, so its work is half done. Look at git status first`;
  return { what, isOnlyNoted: true };
}

function byWords(output: string): Cause | undefined {
  const what = BY_WORDS.find(([pattern]) => pattern.test(output))?.[1];
  return what === undefined ? undefined : { what };
}
