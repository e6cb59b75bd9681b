// The file system that one sandboxed command sees. It follows from the same policy as the file tools.
import { basename, delimiter, join, relative } from "node:path";
import { getPackageDir } from "@earendil-works/pi-coding-agent";
import { isWithin, packagePath, privateTempDir, tempRoot } from "../../kit/storage/paths.ts";
import { AGENT_CREDENTIALS, HOME_CREDENTIALS, isCredentialName } from "../../kit/storage/secrets.ts";
import { isCredential, judgePath, rootOf } from "../policy/paths.ts";
import type { Rule } from "../policy/rules.ts";
import { PROTECTED_IN_HOME, startsProtection } from "../policy/sensitive.ts";
import type { Situation } from "../policy/types.ts";
import { AccessTable } from "./access-table.ts";
import { commonGitFolder, gitControls, untracked } from "./repository.ts";
import { excludeStandIn } from "./stand-ins.ts";
import { findInTree, outsideSockets, packageCaches } from "./survey.ts";

export interface Mounts {
  args: string[];
  /** Empty folders that bwrap creates to mount on, to be removed afterwards. */
  placeholders: string[];
  hidden: string[];
  writable: string[];
}

/** What was found out about the project for one command. */
interface Survey {
  situation: Situation;
  /** The project, or a child's worktree. */
  root: string;
  /** That, the project, and the folders that count as the project. */
  trees: string[];
  /** The folder with the objects and refs of the repository around the root. */
  gitFolder: string | undefined;
  /** Repositories, protected files, credentials and what a rule denies. */
  special: string[];
}

/** `revealed` are credentials that the user let this command read. Each step below overrides those before it. */
export async function planMounts(situation: Situation, revealed: string[]): Promise<Mounts> {
  const survey = surveyOf(situation);
  const table = new AccessTable(situation.files);
  openScratchSpace(table, survey);
  const writable = writableFolders(survey);
  table.set("write", writable);
  closeUsersRepository(table, survey);
  protect(table, survey);
  const placeholders = holdVacantPlaces(table, survey);
  const hidden = await hideSecrets(table, survey, revealed);
  hideOtherPrograms(table, situation);
  return { args: [...table.toArguments(), ...keepFromGit(hidden, survey)], placeholders, hidden, writable };
}

function surveyOf(situation: Situation): Survey {
  const { places, rules } = situation;
  const root = rootOf(situation);
  const trees = [...new Set([root, places.project, ...places.folders])];
  const denying = rules.of("deny", "path", "read", "write");
  const isClosed = (name: string, path: string): boolean =>
    isCredentialName(name) || denying.some((rule) => rule.matches(path));
  // A protected folder is still read, and can hold credentials.
  const found = trees.flatMap((tree) => findInTree(tree, { whole: isClosed, also: startsProtection }));
  const special = [...found, ...targetsOf(denying)];
  const around = commonGitFolder(root);
  // An isolated child's git gets no repository but its own.
  const isForeign = situation.caller.child?.root !== undefined && around !== join(root, ".git");
  return { situation, root, trees, gitFolder: isForeign ? undefined : around, special };
}

/** Temp and the package caches are writable, but not what merely lies in them. */
function openScratchSpace(table: AccessTable, { situation, root, trees, gitFolder }: Survey): void {
  const { places, files } = situation;
  privateTempDir("sandbox");
  table.set("write", [...places.temp, ...packageCaches(places.home)]);
  table.set("read", [places.home, ...trees, ...(gitFolder ? [gitFolder] : [])]);
  // Pi runs the code in these.
  const compiled = places.temp.flatMap((temp) => [join(temp, "jiti"), join(temp, "node-compile-cache")]);
  const packages = [packagePath(), getPackageDir()].filter((path) => !isWithin(root, files.real(path)));
  table.set("read", [tempRoot(), ...compiled, ...packages]);
}

function writableFolders({ situation, root, gitFolder }: Survey): string[] {
  const { mode, caller, places, rules, files } = situation;
  if (mode.shell === "read-only-sandbox" || caller.child?.readOnly) return [];
  const mayWrite = (path: string): boolean => !objectsTo("write", path, situation);
  const scope = caller.child?.writeScope;
  const git = gitFolder && (!scope || caller.child?.root) ? [gitFolder] : [];
  if (scope) {
    // A glob other than `folder/**` cannot be a mount. Its files are left to the file tools.
    const paths = scope.map((entry) => files.real(entry.replace(/\/\*\*$/, "")));
    return [...paths.filter(mayWrite), ...git];
  }
  const granted = targetsOf(rules.of("allow", "path", "write")).filter(mayWrite);
  const everywhere = mode.outside && !caller.child?.root ? ["/", places.home] : [];
  return [root, ...git, ...places.folders, ...granted, ...everywhere];
}

/** It may lie outside the project, in temp or in a folder that a rule opens. */
function closeUsersRepository(table: AccessTable, { situation }: Survey): void {
  const folder = situation.caller.child?.root && commonGitFolder(situation.places.project);
  if (folder && table.accessTo(folder) === "write") table.set("read", [folder]);
}

/** Within what is writable, whatever the policy would not let a tool write becomes read-only. */
function protect(table: AccessTable, { situation, gitFolder, special }: Survey): void {
  const { places, files } = situation;
  const isWritable = (path: string): boolean => table.accessTo(path) === "write";
  const repositories = special.filter((path) => basename(path) === ".git" && files.kind(path) === "folder");
  // A mount point cannot be renamed, so the controls below it stay where git looks for them.
  table.set("write", repositories.filter(isWritable));
  const candidates = [
    places.agentDir,
    ...PROTECTED_IN_HOME.map((route) => join(places.home, route)),
    ...[...repositories, ...(gitFolder ? [gitFolder] : [])].flatMap((folder) => gitControls(folder)),
    ...special.filter((path) => !repositories.includes(path)),
  ];
  table.set("read", closedAmong(candidates, "write", situation).filter(isWritable));
}

/** What does not exist cannot be made read-only, so an empty folder takes its place. */
function holdVacantPlaces(table: AccessTable, { situation, root, gitFolder }: Survey): string[] {
  const { files } = situation;
  const isVacant = (path: string): boolean =>
    files.real(path) === path && files.kind(path) !== "file" && files.list(path).length === 0;
  const needed = [join(root, ".pi"), ...(gitFolder ? [join(gitFolder, "hooks")] : [])];
  const placeholders = needed.filter((path) => isVacant(path) && table.accessTo(path) === "write");
  table.setByName("placeholder", placeholders);
  return placeholders;
}

async function hideSecrets(table: AccessTable, survey: Survey, revealed: string[]): Promise<string[]> {
  const { situation } = survey;
  const { rules, files } = situation;
  const granted = targetsOf(rules.of("allow", "path", "read")).filter(
    (path) => isCredential(path, situation) && !objectsTo("read", path, situation),
  );
  const shown = [...revealed, ...granted];
  const secrets = await findSecrets(survey);
  const hidden = secrets.filter((path) => !shown.includes(files.real(path)));
  table.set("hide", ["/run", ...hidden]);
  const shownInHidden = shown.filter((path) => table.accessTo(path) === "hide");
  table.set("read", shownInHidden);
  return hidden;
}

async function findSecrets({ situation, trees, special }: Survey): Promise<string[]> {
  const { places, rules } = situation;
  const usual = [
    ...HOME_CREDENTIALS.map((route) => join(places.home, route)),
    ...AGENT_CREDENTIALS.map((route) => join(places.agentDir, route)),
  ];
  const closed = closedAmong(special, "read", situation);
  const denied = closed.filter((path) => rules.find("deny", ["path", "read"], path));
  const secrets = [...closedAmong(usual, "read", situation), ...denied];
  for (const tree of trees) {
    const credentials = closed.filter((path) => isWithin(tree, path) && isCredential(path, situation));
    secrets.push(...(await untracked(tree, credentials)));
  }
  return secrets;
}

function hideOtherPrograms(table: AccessTable, { files }: Situation): void {
  const sockets = outsideSockets().filter((path) => table.accessTo(path) !== "hide" && !path.startsWith("/dev/"));
  table.set("socket", sockets);
  // Version managers and NixOS keep programs under /run, by way of links that are no longer there.
  const folders = (process.env.PATH ?? "").split(delimiter);
  const underRun = folders.filter((folder) => folder.startsWith("/run/") && files.kind(folder));
  table.setByName("read", underRun);
}

/** Has git ignore the stand-ins of hidden files. */
function keepFromGit(hidden: string[], { situation, root, gitFolder }: Survey): string[] {
  const { files } = situation;
  const routes = hidden.filter((path) => isWithin(root, path)).map((path) => relative(root, path));
  if (!gitFolder || routes.length === 0) return [];
  const exclude = join(gitFolder, "info", "exclude");
  // A link there could show a file that is to be hidden.
  const isPlainFile = files.kind(exclude) === "file" && files.real(exclude) === exclude;
  return isPlainFile ? ["--ro-bind", excludeStandIn(exclude, routes), exclude] : [];
}

function objectsTo(use: "read" | "write", path: string, situation: Situation): boolean {
  return judgePath(path, use, "sandbox", situation).length > 0;
}

function closedAmong(paths: string[], use: "read" | "write", situation: Situation): string[] {
  return paths.filter((path) => situation.files.kind(path) && objectsTo(use, path, situation));
}

function targetsOf(rules: Rule[]): string[] {
  return rules.flatMap(({ targets }) => targets);
}
