import { errorMessage, oneLine } from "../kit/output/text.ts";
import type { SetUpLine, SetUpPort } from "../kit/ports/set-up.ts";
import { readUserFile } from "../kit/settings/jsonc.ts";
import { parseRole, type Role } from "./role.ts";
import { listRoleFiles, roleName } from "./role-files.ts";

/** What models call the roles that other agents have built in. */
const HABITS = new Map([
  ["general-purpose", "general"],
  ["default", "general"],
  ["worker", "general"],
  ["explore", "code-scout"],
  ["explorer", "code-scout"],
  ["plan", "code-scout"],
]);

export interface RoleCatalogue {
  roles: Map<string, Role>;
  /** The files that could not be read, by their role names. */
  broken: Map<string, { path: string; why: string; isForeign: boolean }>;
}

export function loadRoles(cwd: string, setUp?: SetUpPort): RoleCatalogue {
  const { roles, broken }: RoleCatalogue = { roles: new Map(), broken: new Map() };
  for (const file of listRoleFiles(cwd, setUp?.folders("agents"))) {
    try {
      const role = parseRole(file, readUserFile(file.path) ?? "");
      // Nobody is asked about another agent's file, so it cannot lift a restriction.
      if (file.origin && roles.get(role.name)?.restricted) role.restricted = true;
      const twin = roles.get(role.name);
      const isTwin = twin?.origin && twin.source === role.source && twin.origin.dialect === role.origin?.dialect;
      if (isTwin) role.notes.push(`has the name of ${twin.path}, which is not used. Rename one of them.`);
      roles.set(role.name, role);
      broken.delete(role.name);
    } catch (error) {
      // The role that it overrides must not run in its place.
      roles.delete(file.name);
      const why = errorMessage(error).replace(/\.?(\n.*)?$/s, ".");
      broken.set(file.name, { path: file.path, why, isForeign: file.origin !== undefined });
    }
  }
  return { roles, broken };
}

export function findRole(catalogue: RoleCatalogue, written: string): Role {
  const { roles, broken } = catalogue;
  const name = roleName(written);
  const failure = broken.get(name);
  if (failure && !roles.has(name)) throw new Error(describeFailure(failure));
  const all = [...roles.values()];
  const role =
    roles.get(name) ??
    all.find(({ fileName }) => fileName === name) ??
    all.find(({ origin, name: whole }) => origin?.plugin && whole.endsWith(`:${name}`));
  if (role) return role;
  const meant = HABITS.get(name);
  if (meant) return findRole(catalogue, meant);
  throw new Error(`There is no role "${written}". Use one of: ${[...roles.keys()].join(", ")}.`);
}

/** All that a rule may call it. */
export function namesOf({ roles }: RoleCatalogue, { name, fileName }: Role): string[] {
  const habits = ["explore", "general-purpose"].filter((habit) => HABITS.get(habit) === name && !roles.has(habit));
  return [name, fileName, name.replace(/^.*:/, ""), ...habits];
}

/** What is wrong with the role files, one line each. */
export function problemsOf({ roles, broken }: RoleCatalogue): string[] {
  return [
    ...[...broken.values()].map(describeFailure),
    ...[...roles.values()].flatMap(({ path, notes }) => notes.map((note) => oneLine(`${path} ${note}`))),
  ];
}

/** For `/rig compat`. */
export function describeForeign({ roles, broken }: RoleCatalogue): SetUpLine[] {
  const read = [...roles.values()].filter(({ origin }) => origin);
  const unread = [...broken].filter(([, { isForeign }]) => isForeign);
  return [
    ...read.flatMap(({ path, name, notes, readOnly }) => [
      { path, what: `the ${readOnly ? "read-only " : ""}agent ${name}` },
      ...notes.map((note) => ({ path, what: `the agent ${name}`, problem: `It ${note}` })),
    ]),
    ...unread.map(([name, { path, why }]) => ({ path, what: `the agent ${name}`, problem: `It is not used: ${why}` })),
  ];
}

function describeFailure({ path, why }: { path: string; why: string }): string {
  return oneLine(`The role file ${path} cannot be used: ${why}`);
}
