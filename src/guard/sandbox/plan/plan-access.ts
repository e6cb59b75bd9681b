// The file system that one sandboxed command sees. It follows from the same policy as the file tools.
import { basename, dirname, join } from "node:path";
import { getPackageDir } from "@earendil-works/pi-coding-agent";
import { isWithin, packagePath, privateTempDir, tempRoot } from "../../../kit/storage/paths.ts";
import { judgeSocket } from "../../policy/lending.ts";
import { PROTECTED_IN_HOME } from "../../policy/sensitive.ts";
import type { Outline, Situation } from "../../policy/types.ts";
import { commonGitFolder, gitControls } from "../repository.ts";
import type { AccessPlan } from "./access-plan.ts";
import { AccessTable } from "./access-table.ts";
import { packageCaches } from "./caches.ts";
import { closedAmong, objectsTo, type Project, surveyProject, targetsOf } from "./project.ts";
import { hideSecrets } from "./secrets.ts";

/** A project generator takes a folder with only these for empty. */
const NEW_PROJECT_FILE = /^(\.git|\.gitignore|\.gitattributes|\.DS_Store|LICENSE)$/;
/** Test runners fail where they cannot write these. */
const TOOL_CACHES = [".cache", ".tmp", ".vite", ".vite-temp"];

/** What the user has agreed to for one command, beyond the rules. */
export interface Exceptions {
  /** Credentials that it may read. */
  revealed?: string[];
  /** Folders for git hooks that it may fill, be they in a read-only one. */
  hooks?: string[];
  /** Protected paths that are to be like the folder they lie in. */
  released?: string[];
  /** What the line is seen to do. */
  outline?: Outline;
}

/** Each step below overrides those before it. */
export async function planAccess(situation: Situation, exceptions: Exceptions = {}): Promise<AccessPlan> {
  const { outline } = exceptions;
  const project = surveyProject(situation);
  const table = new AccessTable(situation.files);
  openScratchSpace(table, project);
  const writable = writableFolders(project);
  table.set("write", writable);
  if (writable.length === 0) lendToolCaches(table, project);
  joinRepository(table, project, writable);
  closeUsersRepository(table, project);
  protect(table, project);
  const unguarded = holdVacantPlaces(table, project, outline?.onlyReads);
  for (const path of exceptions.released ?? []) table.release(path);
  if (outline && writable.length > 0) releaseRemoved(table, project, outline);
  openHooks(table, project, exceptions.hooks ?? []);
  await hideSecrets(table, project, exceptions.revealed ?? [], outline?.onlyReads);
  const named = targetsOf(situation.rules.of("allow", "socket")).map((path) => situation.files.real(path));
  const sockets = named.filter((path) => judgeSocket(path, situation).length === 0);
  return { entries: table.toEntries(), sockets, writable, unguarded };
}

/** Temp and the package caches are writable, but not what merely lies in them. */
function openScratchSpace(table: AccessTable, { situation, root, trees, gitFolder }: Project): void {
  const { places, files } = situation;
  privateTempDir("sandbox");
  table.set("write", [...places.temp, ...packageCaches(places.home)]);
  table.set("read", [places.home, ...trees, ...(gitFolder ? [gitFolder] : [])]);
  // Pi runs the code in these.
  const compiled = places.temp.flatMap((temp) => [join(temp, "jiti"), join(temp, "node-compile-cache")]);
  const packages = [packagePath(), getPackageDir()].filter((path) => !isWithin(root, files.real(path)));
  table.set("read", [tempRoot(), ...compiled, ...packages]);
}

function writableFolders({ situation, root, gitFolder }: Project): string[] {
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
  const above = places.repository ? [places.repository] : [];
  const everywhere = mode.outside && !caller.child?.root ? ["/", places.home, ...above] : [];
  return [root, ...git, ...places.folders, ...granted, ...everywhere];
}

function lendToolCaches(table: AccessTable, { situation: { files }, root }: Project): void {
  const modules = join(root, "node_modules");
  const caches = files.kind(modules) === "folder" ? TOOL_CACHES.map((name) => join(modules, name)) : [];
  const plain = caches.filter((path) => files.real(path) === path && files.kind(path) !== "file");
  table.setFolders("scratch", plain);
}

/** A file cannot be renamed or linked from one mount to another. */
function joinRepository(table: AccessTable, { situation: { places }, root }: Project, writable: string[]): void {
  const isWhole = places.repository !== undefined && writable.includes(places.repository);
  if (isWhole && root === places.project && table.accessTo(dirname(root)) === "write") table.remove(root);
}

/** It may lie outside the project, in temp or in a folder that a rule opens. */
function closeUsersRepository(table: AccessTable, { situation }: Project): void {
  const folder = situation.caller.child?.root && commonGitFolder(situation.places.project);
  if (folder && table.accessTo(folder) === "write") table.set("read", [folder]);
}

/** Within what is writable, whatever the policy would not let a tool write becomes read-only. */
function protect(table: AccessTable, { situation, gitFolder, special }: Project): void {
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

/** What does not exist cannot be made read-only, so an empty folder takes its place. Returns where none does. */
function holdVacantPlaces(
  table: AccessTable,
  { situation, root, gitFolder }: Project,
  onlyReads = false,
): string | undefined {
  const { files } = situation;
  const isVacant = (path: string): boolean =>
    files.real(path) === path && files.kind(path) !== "file" && files.list(path).length === 0;
  const settings = join(root, ".pi");
  const needed = [settings, ...(gitFolder ? [join(gitFolder, "hooks")] : [])];
  const vacant = needed.filter((path) => isVacant(path) && table.accessTo(path) === "write");
  // A generator wants an empty folder, and a listing must show what the user's would.
  const wouldShow = onlyReads ? !files.kind(settings) : files.list(root).every((name) => NEW_PROJECT_FILE.test(name));
  const unguarded = vacant.includes(settings) && wouldShow ? settings : undefined;
  const held = vacant.filter((path) => path !== unguarded);
  table.setFolders("placeholder", held);
  return unguarded;
}

/** What a rule is about stays. */
function releaseRemoved(table: AccessTable, { situation, special, gitFolder }: Project, outline: Outline): void {
  const restricting = situation.rules.restricting("path", "write");
  const ruled = special.filter((path) => restricting.some((rule) => rule.matches(path)));
  const records = outline.dropsWorktrees && gitFolder ? [join(gitFolder, "worktrees")] : [];
  for (const folder of [...outline.removals, ...records]) {
    const isFree = table.accessTo(dirname(folder)) === "write" && !ruled.some((path) => isWithin(folder, path));
    if (isFree) table.release(folder);
  }
}

/** A link in their place would open where it leads. */
function openHooks(table: AccessTable, { situation: { files } }: Project, folders: string[]): void {
  const plain = folders.filter((folder) => files.real(folder) === folder);
  for (const folder of plain) table.release(folder);
  const closed = plain.filter((folder) => table.accessTo(folder) !== "write");
  table.set("write", closed);
}
