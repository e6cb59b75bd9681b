// The file system that one sandboxed command sees. It follows from the same policy as the file tools.
import { basename, delimiter, join, relative } from "node:path";
import { getPackageDir } from "@earendil-works/pi-coding-agent";
import { isWithin, packagePath, privateTempDir, tempRoot } from "../../kit/paths.ts";
import { AGENT_CREDENTIALS, HOME_CREDENTIALS, isCredentialName } from "../../kit/secrets.ts";
import { isCredential, judgePath, rootOf } from "../policy/paths.ts";
import { PROTECTED_NAMES } from "../policy/sensitive.ts";
import type { Situation } from "../policy/types.ts";
import { commonGitFolder, gitControls, untracked } from "./repository.ts";
import { excludeStandIn, fileStandIn, folderStandIn } from "./stand-ins.ts";
import { findInTree, outsideSockets, packageCaches } from "./survey.ts";

type Access = "write" | "read" | "hide" | "placeholder" | "socket";

export interface Mounts {
  args: string[];
  /** Empty folders that bwrap creates to mount on, to be removed afterwards. */
  placeholders: string[];
  hidden: string[];
  writable: string[];
}

function isReadOnly({ mode, caller }: Situation): boolean {
  return mode.shell === "read-only-sandbox" || Boolean(caller.child?.readOnly);
}

/** `revealed` are credentials that the user let this command read. */
export async function planMounts(situation: Situation, revealed: string[]): Promise<Mounts> {
  const { places, files, rules } = situation;
  const root = rootOf(situation);
  const table = new Map<string, Access>();
  const set = (access: Access, paths: readonly string[]): void => {
    for (const path of paths) if (files.kind(path)) table.set(files.real(path), access);
  };
  const objectsTo = (use: "read" | "write") => (path: string) =>
    Boolean(files.kind(path)) && judgePath(path, use, "sandbox", situation).length > 0;
  const trees = [...new Set([root, places.project, ...places.folders])];
  const denying = rules.of("deny", "path", "read", "write");
  const matters = (name: string, path: string): boolean =>
    name === ".git" ||
    PROTECTED_NAMES.includes(name) ||
    isCredentialName(name) ||
    denying.some((rule) => rule.matches(path));
  const found = [...trees.flatMap((tree) => findInTree(tree, matters)), ...targets(denying)];
  const common = commonGitFolder(root);

  privateTempDir("sandbox");
  set("write", [...places.temp, ...packageCaches(places.home)]);
  set("read", [places.home, ...trees, ...(common ? [common] : [])]);
  // Pi runs the code in these.
  const compiled = places.temp.flatMap((temp) => [join(temp, "jiti"), join(temp, "node-compile-cache")]);
  set("read", [
    tempRoot(),
    ...compiled,
    ...[packagePath(), getPackageDir()].filter((path) => !isWithin(root, files.real(path))),
  ]);
  const writable = writableFolders(situation, common);
  set("write", writable);

  const repositories = found.filter((path) => basename(path) === ".git" && files.kind(path) === "folder");
  const isWritable = (path: string): boolean => accessAt(table, files.real(path)) === "write";
  // A mount point cannot be renamed, so the controls below it stay where git looks for them.
  set("write", repositories.filter(isWritable));
  const guarded = [
    places.agentDir,
    ...[...PROTECTED_NAMES, ".config/git", ".config/fish"].map((name) => join(places.home, name)),
    ...[...repositories, ...(common ? [common] : [])].flatMap((folder) => gitControls(folder)),
    ...found.filter((path) => !repositories.includes(path)),
  ];
  set("read", guarded.filter(objectsTo("write")).filter(isWritable));
  const needed = [join(root, ".pi"), ...(common ? [join(common, "hooks")] : [])];
  const placeholders = needed.filter((path) => isVacant(path, situation) && isWritable(path));
  for (const path of placeholders) table.set(path, "placeholder");

  const isDenied = (path: string): boolean => Boolean(rules.find("deny", ["path", "read"], path));
  const inProject = found.filter(objectsTo("read"));
  const secrets = [
    ...HOME_CREDENTIALS.map((route) => join(places.home, route)),
    ...AGENT_CREDENTIALS.map((route) => join(places.agentDir, route)),
    ...inProject.filter(isDenied),
  ].filter(objectsTo("read"));
  for (const tree of trees) {
    secrets.push(
      ...(await untracked(
        tree,
        inProject.filter((path) => isWithin(tree, path) && isCredential(path, situation)),
      )),
    );
  }
  const granted = targets(rules.of("allow", "path", "read")).filter((path) => isCredential(path, situation));
  const shown = [...revealed, ...granted.filter((path) => !objectsTo("read")(path))];
  const hidden = secrets.filter((path) => !shown.includes(files.real(path)));
  set("hide", ["/run", ...hidden]);
  set(
    "read",
    shown.filter((path) => accessAt(table, path) === "hide"),
  );
  set(
    "socket",
    outsideSockets().filter((path) => accessAt(table, files.real(path)) !== "hide" && !path.startsWith("/dev/")),
  );
  // Version managers and NixOS keep programs under /run, by way of links that are no longer there.
  for (const folder of (process.env.PATH ?? "").split(delimiter)) {
    if (folder.startsWith("/run/") && files.kind(folder)) table.set(folder, "read");
  }
  const args = [...toArguments(table, situation), ...keepFromGit(hidden, common, situation)];
  return { args, placeholders, hidden, writable };
}

function keepFromGit(hidden: string[], common: string | undefined, situation: Situation): string[] {
  const root = rootOf(situation);
  const routes = hidden.filter((path) => isWithin(root, path)).map((path) => relative(root, path));
  const exclude = common && join(common, "info", "exclude");
  // A link there could show a file that is to be hidden.
  const isPlainFile = exclude && situation.files.kind(exclude) === "file" && situation.files.real(exclude) === exclude;
  return isPlainFile && routes.length > 0 ? ["--ro-bind", excludeStandIn(exclude, routes), exclude] : [];
}

function targets(rules: { target?: string }[]): string[] {
  return rules.flatMap(({ target }) => target ?? []);
}

function isVacant(path: string, { files }: Situation): boolean {
  return files.real(path) === path && files.kind(path) !== "file" && files.list(path).length === 0;
}

function writableFolders(situation: Situation, common: string | undefined): string[] {
  const { mode, caller, places, rules, files } = situation;
  if (isReadOnly(situation)) return [];
  const root = rootOf(situation);
  const scope = caller.child?.writeScope;
  const git = common && (!scope || caller.child?.root) ? [common] : [];
  // A glob other than `folder/**` cannot be a mount. Its files are left to the file tools.
  if (scope) {
    const paths = scope.map((entry) => files.real(entry.replace(/\/\*\*$/, "")));
    return [...paths.filter((path) => judgePath(path, "write", "sandbox", situation).length === 0), ...git];
  }
  const granted = targets(rules.of("allow", "path", "write")).filter(
    (path) => judgePath(path, "write", "sandbox", situation).length === 0,
  );
  const everywhere = mode.outside && !caller.child?.root ? ["/", places.home] : [];
  return [root, ...git, ...places.folders, ...granted, ...everywhere];
}

/** The nearest mount at or above a path decides. */
function accessAt(table: Map<string, Access>, path: string): Access | undefined {
  for (let above = path; above; above = above.slice(0, Math.max(0, above.lastIndexOf("/")))) {
    if (table.has(above)) return table.get(above);
  }
  return table.get("/");
}

function toArguments(table: Map<string, Access>, { files }: Situation): string[] {
  const sealed: string[] = [];
  const mount = ([path, access]: [string, Access]): string[] => {
    if (access === "write") return ["--bind-try", path, path];
    if (access === "read") return ["--ro-bind-try", path, path];
    if (access === "socket") return ["--ro-bind", "/dev/null", path];
    if (access === "placeholder") return ["--ro-bind", folderStandIn(), path];
    if (files.kind(path) !== "folder") return ["--ro-bind", fileStandIn(path), path];
    sealed.push("--remount-ro", path);
    return ["--tmpfs", path];
  };
  const outerFirst = [...table].filter(([path]) => path !== "/").sort(([one], [other]) => one.length - other.length);
  const base = [table.get("/") === "write" ? "--bind" : "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"];
  return [...base, ...outerFirst.flatMap(mount), ...sealed];
}
