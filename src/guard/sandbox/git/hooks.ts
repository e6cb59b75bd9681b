// Lets a command install git hooks, which run later with the user's rights.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../../../kit/process/disk.ts";
import { confinedBy } from "../../policy/leaving.ts";
import { judgeLoan } from "../../policy/lending.ts";
import type { Outline, Situation } from "../../policy/types.ts";
import type { Asking, Want } from "../asking.ts";
import { topOf } from "../plan/project.ts";
import { commonGitFolder } from "../repository.ts";
import type { Sandbox } from "../sandbox.ts";

const INSTALLER =
  /(^|[ /])(husky|simple-git-hooks)( |$)|(^|[ /])(pre-commit|prek|lefthook|overcommit|git lfs) (--)?install\b/;
const RUNS_INSTALLER =
  /^((npx|bunx|uvx|pnpm|yarn|uv|poetry|python3?) ((exec|run|-m|-y|--yes) )?)?(\S*\/)?(husky|simple-git-hooks|pre-commit|prek|lefthook|overcommit|git lfs)( |$)/;
/** Only an install of the whole project is sure to run its `prepare` script. */
const RUNS_PREPARE = /^((npm|pnpm|yarn|bun) (i|install|ci|(run )?prepare)|yarn)( -\S+)*$/;

/** `subject` is what the rule names. */
export function hooksWant(subject = "hooks"): Want {
  const doing = "installs git hooks. They run with your rights when you commit outside the sandbox";
  return {
    what: "it keeps git's hooks read-only, so those that this installs are missing and commits skip them",
    judge: (situation) => {
      const confined = confinedBy(situation);
      return confined ? [confined] : judgeLoan("git", subject, doing, situation);
    },
  };
}

/** Asks, if the command is seen to install hooks. Returns the folders that it may then write. */
export async function hookFoldersFor({ steps }: Outline, asking: Asking, sandbox: Sandbox): Promise<string[]> {
  const situation = await asking.situation();
  const isRemembered = hooksWant(`hooks ${asking.command}`).judge(situation).length === 0;
  const installers = installersIn(steps, situation);
  const gitFolder = isRemembered || installers.length > 0 ? commonGitFolder(topOf(situation)) : undefined;
  if (!gitFolder) return [];
  // A child's copy of the repository is committed from by the rig, which runs no hooks.
  if (!isRemembered && (situation.caller.child?.root || confinedBy(situation))) return [];
  if (!isRemembered && !(await asking.offer(hooksWant(), asking.request.signal))) return [];

  const husky = join(topOf(situation), ".husky");
  const isHusky = (installer: string): boolean => installer.includes("husky");
  // `husky init` writes a first hook too.
  const huskyFolder = installers.some((installer) => /husky init/.test(installer)) ? husky : join(husky, "_");
  const folders = [
    ...(isRemembered || installers.some(isHusky) ? [huskyFolder] : []),
    ...(installers.every(isHusky) ? [] : [join(gitFolder, "hooks")]),
  ];
  const plain = folders.filter((folder) => situation.files.real(folder) === folder);
  for (const folder of plain) sandbox.makeMountPoint(folder);
  return plain;
}

function installersIn(steps: string[], situation: Situation): string[] {
  const direct = steps.filter((step) => RUNS_INSTALLER.test(step) && INSTALLER.test(step));
  const prepares = steps.some((step) => RUNS_PREPARE.test(step) && !step.includes("--ignore-scripts"));
  if (!prepares || situation.env.HUSKY === "0") return direct;
  const scripts = [...new Set([situation.caller.cwd, topOf(situation)])].flatMap(installScriptsIn);
  return [...direct, ...scripts.filter((script) => INSTALLER.test(script))];
}

function installScriptsIn(folder: string): string[] {
  const manifest = attempt(() => JSON.parse(new TextDecoder().decode(readFileSync(join(folder, "package.json")))));
  return [manifest?.scripts?.prepare, manifest?.scripts?.postinstall].filter((script) => typeof script === "string");
}
