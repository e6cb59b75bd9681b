// Saves what a sandboxed git changed in its copy of a repository's config.
import { closeSync, constants, fsyncSync, ftruncateSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { disk } from "../../../kit/process/disk.ts";
import { Git, gitFailure } from "../../../kit/process/git.ts";
import { Queue } from "../../../kit/process/queue.ts";
import { privateTempDir } from "../../../kit/storage/paths.ts";
import { judgeLoan } from "../../policy/lending.ts";
import type { Objection, Situation } from "../../policy/types.ts";
import { entryFor } from "../plan/access-plan.ts";
import { isHarmless } from "./harmless.ts";
import { hooksWant } from "./hooks.ts";
import type { Change } from "./protocol.ts";
import { demand, type Visitor } from "./visit.ts";

const MAX_VALUES = 2000;
const KEY = /^[a-z][\w-]*(\.[^\n\0]*)?\.[a-z][\w-]*$/;
/** Folders that the sandbox keeps read-only. */
const HOOK_FOLDER = /^\.(husky(\/_)?|githooks)\/?$/;
/** `git config --unset-all` ends so when there is nothing to remove. */
const NOT_SET = 5;

const saves = new Queue();

export async function saveConfig(folder: string, changes: Change[], visitor: Visitor): Promise<void> {
  const file = join(folder, "config");
  const isOpenRepository = entryFor(visitor.plan, folder)?.access === "write" && disk.kind(join(folder, "HEAD"));
  const entry = entryFor(visitor.plan, file);
  const isProtected = entry?.path === file && entry.access === "read" && disk.real(file) === file;
  if (!isOpenRepository || !isProtected) throw new Error(`${file} is not the config of a repository that it works on`);
  if (changes.flat(2).length > MAX_VALUES) throw new Error(`it changes over ${MAX_VALUES} settings at once`);
  if (!changes.every(([key]) => KEY.test(key))) throw new Error("it names a setting that git cannot have");

  const judge = (situation: Situation): Objection[] => [
    ...ruledFile(file, situation),
    ...changes.filter((change) => !isHarmless(change)).flatMap((change) => judgeChange(change, situation)),
  ];
  await demand(visitor, { what: "it keeps git's config read-only", judge });
  await saves.run(() => rewrite(file, changes));
}

function ruledFile(file: string, { rules }: Situation): Objection[] {
  const lists = ["deny", "ask"] as const;
  return lists.flatMap((action): Objection[] => {
    const rule = rules.find(action, ["path", "write"], file);
    return rule
      ? [{ action, code: "rule", reason: `changes git's config, which the rule "${rule.source}" is about` }]
      : [];
  });
}

function judgeChange([key, values]: Change, situation: Situation): Objection[] {
  if (key === "core.hookspath" && HOOK_FOLDER.test(values.join())) {
    const isRemembered = situation.rules.of("allow", "git").some(({ pattern }) => pattern.startsWith("hooks "));
    return isRemembered ? [] : hooksWant().judge(situation);
  }
  const setting = `${key}=${values.join(", ")}`;
  const doing = values.length > 0 ? `sets ${setting}` : `removes ${key}`;
  return judgeLoan(
    "git",
    `config ${setting}`,
    `${doing} in git's config, which is not among the settings known to run no code`,
    situation,
  );
}

async function rewrite(file: string, changes: Change[]): Promise<void> {
  const lock = `${file}.lock`;
  const draft = join(privateTempDir("sandbox"), `config-${process.pid}`);
  writeFileSync(lock, "", { flag: "wx" });
  try {
    writeFileSync(draft, readFileSync(file), { mode: 0o600 });
    for (const change of changes) await apply(change, draft);
    overwrite(file, readFileSync(draft));
  } finally {
    for (const path of [lock, draft]) rmSync(path, { force: true });
  }
}

async function apply([key, values]: Change, draft: string): Promise<void> {
  const git = new Git({ cwd: "/", repository: "private" });
  const edits = values.map((value, index) => [index === 0 ? "--replace-all" : "--add", "--", key, value]);
  for (const edit of values.length > 0 ? edits : [["--unset-all", "--", key]]) {
    const result = await git.attempt(["config", "--file", draft, ...edit]);
    if (result.code !== 0 && result.code !== NOT_SET) throw gitFailure(["config"], result);
  }
}

/** In place: a new file under the same name would be writable in every sandbox that is running. */
function overwrite(file: string, content: Buffer): void {
  const descriptor = openSync(file, constants.O_WRONLY | constants.O_NOFOLLOW);
  try {
    writeFileSync(descriptor, content);
    ftruncateSync(descriptor, content.length);
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
