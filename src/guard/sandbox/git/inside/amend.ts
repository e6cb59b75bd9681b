// Small changes to a git command, after which it does in the sandbox what it was meant to do outside.
import { createWriteStream } from "node:fs";
import { join, relative } from "node:path";
import { pipeline } from "node:stream/promises";
import { PLACEHOLDER_VARIABLE } from "../protocol.ts";
import type { RealGit } from "./real-git.ts";

/** A patch from standard input goes to a file in `scratch`, where it can be looked at first. */
export async function withPatchFile(git: RealGit, scratch: () => string): Promise<RealGit> {
  const readsInput = git.operands.every((operand) => operand === "@{-1}");
  const isResuming = git.has("--continue --skip --abort --quit --resolved -r --retry --show-current-patch -h --help");
  if (!/^(apply|am)$/.test(git.subcommand) || !readsInput || isResuming) return git;
  const file = join(scratch(), "patch");
  await pipeline(process.stdin, createWriteStream(file));
  return git.withArgs([...git.args.filter((arg) => arg !== "-"), file]);
}

/** The folder that holds the place of `.pi` is neither cleaned nor stashed, since outside it is not there. */
export function withoutPlaceholder(git: RealGit, top: string): RealGit {
  const placeholder = process.env[PLACEHOLDER_VARIABLE];
  const route = placeholder && relative(top, placeholder);
  if (!route || route.startsWith("..")) return git;
  if (git.subcommand === "clean") {
    // With `-X` a pattern names what is to go.
    const patterns = git.has("-X") ? [`!/${route}`, `!/${route}/*`] : [`/${route}`];
    return git.withArgs([...patterns.flatMap((pattern) => ["-e", pattern]), ...git.args]);
  }
  const isPush = git.operands.length === 0 || git.operands.join() === "push";
  const stashesAll = git.subcommand === "stash" && isPush && git.has("-a --all");
  return stashesAll ? git.withArgs([...git.args, "--", ":/", `:(top,exclude,literal)${route}`]) : git;
}
