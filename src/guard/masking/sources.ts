// Which files are read for secrets.
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { disk } from "../../kit/process/disk.ts";
import { isWithin } from "../../kit/storage/paths.ts";
import { isCredentialName } from "../../kit/storage/secrets.ts";
import { repositoryAround } from "../policy/sweep/repository.ts";
import { findInTree } from "../sandbox/survey.ts";
import { isEnvFile } from "./formats.ts";

export interface Source {
  path: string;
  /** The guard asks before the model reads it. */
  isGuarded: boolean;
  /** The work tree that holds it. */
  repository?: string;
}

const IN_HOME = [
  ".npmrc",
  ".pypirc",
  ".netrc",
  ".pgpass",
  ".cargo/credentials",
  ".cargo/credentials.toml",
  ".config/gh/hosts.yml",
  ".config/git/credentials",
  ".git-credentials",
  ".gem/credentials",
  ".docker/config.json",
  ".aws/credentials",
  ".vault-token",
  ".cache/huggingface/token",
];
const REGISTRY_SETTINGS = [".npmrc", ".pypirc", ".yarnrc.yml"];

export function findSources(project: string): Source[] {
  const home = homedir();
  const own = [...IN_HOME.map((route) => join(home, route)), join(getAgentDir(), "auth.json")];
  const repository = repositoryAround(project, disk);
  // A home folder that is kept in git is not the project's repository.
  const roots = new Set(repository && !isWithin(repository, home) ? [project, repository] : [project]);
  const also = (name: string): boolean => isCredentialName(name) || REGISTRY_SETTINGS.includes(name);
  const found = [...roots].flatMap((root) => findInTree(root, { whole: () => false, also }));
  return [
    ...own.map((path) => ({ path, isGuarded: true })),
    ...found.map((path) => ({ path, isGuarded: isCredentialName(basename(path)), repository })),
  ];
}

/** Such as `.env.example` beside `.env`. A value that was copied from one is no secret. */
export function templatesOf(path: string): string[] {
  if (!isEnvFile(basename(path))) return [];
  const folder = dirname(path);
  const names = disk.list(folder).filter((name) => /^\.env[._-]/i.test(name) && !isCredentialName(name));
  return names.map((name) => join(folder, name));
}
