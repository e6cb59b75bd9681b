import type { Scenario } from "../scenario.ts";
import cargo from "./cargo.ts";
import chromium from "./chromium.ts";
import gh from "./gh.ts";
import git from "./git.ts";
import go from "./go.ts";
import make from "./make.ts";
import monorepo from "./monorepo.ts";
import npm from "./npm.ts";
import pnpm from "./pnpm.ts";
import postgres from "./postgres.ts";
import python from "./python.ts";
import redis from "./redis.ts";
import secrets from "./secrets.ts";
import shell from "./shell.ts";
import ssh from "./ssh.ts";
import vite from "./vite.ts";
import yarn from "./yarn.ts";

/** The slow ones come first, so that no core waits for one at the end. */
const TOOLCHAINS: Record<string, Scenario[]> = {
  vite,
  python,
  npm,
  git,
  cargo,
  go,
  postgres,
  chromium,
  monorepo,
  ssh,
  pnpm,
  yarn,
  secrets,
  shell,
  make,
  redis,
  gh,
};

/** By the name of a toolchain or a scenario. With no name, all of them. */
export function scenariosNamed(names: string[]): Scenario[] {
  const all = Object.values(TOOLCHAINS).flat();
  const named = (name: string): Scenario[] => {
    const found = TOOLCHAINS[name] ?? all.filter((scenario) => scenario.name === name);
    if (found.length > 0) return found;
    throw new Error(`There is no toolchain "${name}"; choose from ${Object.keys(TOOLCHAINS).join(", ")}.`);
  };
  return names.length > 0 ? [...new Set(names.flatMap(named))] : all;
}
