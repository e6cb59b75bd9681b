// The settings of a repository that cannot make git start a program, or read another config.
import type { Change } from "./protocol.ts";

/** By section. `*` stands for the name of a branch, remote or submodule. */
const HARMLESS: Record<string, string> = {
  "branch.*": "remote pushremote merge rebase description vscode-merge-base gh-merge-base",
  "remote.*": "url pushurl fetch push tagopt prune prunetags skipdefaultupdate promisor partialclonefilter gh-resolved",
  "submodule.*": "url active branch ignore shallow fetchrecursesubmodules update",
  author: "name email",
  blame: "ignorerevsfile",
  branch: "autosetupmerge autosetuprebase sort",
  checkout: "defaultremote",
  commit: "gpgsign verbose cleanup status",
  committer: "name email",
  core: `autocrlf eol safecrlf filemode ignorecase quotepath longpaths whitespace abbrev commentchar untrackedcache
    compression precomposeunicode repositoryformatversion sparsecheckout sparsecheckoutcone`,
  diff: "algorithm renames renamelimit colormoved context mnemonicprefix noprefix submodule",
  fetch: "prune prunetags parallel recursesubmodules",
  gc: "auto",
  gpg: "format",
  "gpg.*": "allowedsignersfile",
  http: "postbuffer lowspeedlimit lowspeedtime version",
  init: "defaultbranch",
  lfs: "repositoryformatversion",
  log: "date decorate abbrevcommit follow",
  merge: "ff conflictstyle log renamelimit autostash",
  pull: "rebase ff",
  push: "default autosetupremote followtags",
  rebase: "autostash autosquash updaterefs",
  remote: "pushdefault",
  rerere: "enabled autoupdate",
  status: "short branch showuntrackedfiles submodulesummary",
  submodule: "active recurse",
  tag: "gpgsign sort",
  user: "name email signingkey useconfigonly",
};
const ONLY_LOOKS = /^(color|advice|column)\./;
/** `ext::sh …` is an address too, and `!…` a way to update a submodule. */
const STARTS_PROGRAM = /^(-|!|[\w+.-]+::)/;

export function isHarmless([key, values]: Change): boolean {
  const [, section = "", subsection, name = ""] = /^([\w-]+)(\..*)?\.([\w-]+)$/s.exec(key) ?? [];
  const pattern = subsection === undefined ? section : `${section}.*`;
  const isKnown = Object.hasOwn(HARMLESS, pattern) && HARMLESS[pattern]?.split(/\s+/).includes(name);
  const mayNameProgram = /^(url|pushurl|remote|pushremote|pushdefault|update)$/.test(name);
  return (
    ONLY_LOOKS.test(key) ||
    (isKnown === true && !(mayNameProgram && values.some((value) => STARTS_PROGRAM.test(value))))
  );
}
