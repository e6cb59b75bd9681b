// What is found out about the project for one command.
import { join } from "node:path";
import { isCredentialName } from "../../../kit/storage/secrets.ts";
import { judgePath, rootOf } from "../../policy/paths.ts";
import type { Rule } from "../../policy/rules.ts";
import { startsProtection } from "../../policy/sensitive.ts";
import type { Situation } from "../../policy/types.ts";
import { commonGitFolder } from "../repository.ts";
import { findInTree } from "../survey.ts";

export interface Project {
  situation: Situation;
  /** The project, or a child's worktree. */
  root: string;
  /** That, the project and its repository, and the other folders that are worked in. */
  trees: string[];
  /** The folder with the objects and refs of the repository around the root. */
  gitFolder: string | undefined;
  /** Repositories, protected files, credentials and what a rule denies. */
  special: string[];
}

export function surveyProject(situation: Situation): Project {
  const { places, rules, files } = situation;
  const root = rootOf(situation);
  const granted = targetsOf(rules.of("allow", "path", "write")).map((path) => files.real(path));
  const checkouts = granted.filter((path) => path !== places.home && files.kind(join(path, ".git")));
  const above = places.repository ? [places.repository] : [];
  const trees = [...new Set([root, places.project, ...above, ...places.folders, ...checkouts])];
  const denying = rules.of("deny", "path", "read", "write");
  const isClosed = (name: string, path: string): boolean =>
    isCredentialName(name) || denying.some((rule) => rule.matches(path));
  // A protected folder is still read, and can hold credentials.
  const found = trees.flatMap((tree) => findInTree(tree, { whole: isClosed, also: startsProtection }));
  const special = [...new Set([...found, ...targetsOf(denying)])];
  const around = commonGitFolder(root);
  // An isolated child's git gets no repository but its own.
  const isForeign = situation.caller.child?.root !== undefined && around !== join(root, ".git");
  return { situation, root, trees, gitFolder: isForeign ? undefined : around, special };
}

/** The top of the working tree that the caller's git works on. */
export function topOf(situation: Situation): string {
  return situation.caller.child?.root ? rootOf(situation) : (situation.places.repository ?? situation.places.project);
}

export function objectsTo(use: "read" | "write", path: string, situation: Situation): boolean {
  return judgePath(path, use, "sandbox", situation).length > 0;
}

export function closedAmong(paths: string[], use: "read" | "write", situation: Situation): string[] {
  return paths.filter((path) => situation.files.kind(path) && objectsTo(use, path, situation));
}

export function targetsOf(rules: Rule[]): string[] {
  return rules.flatMap(({ targets }) => targets);
}
