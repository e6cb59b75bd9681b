import { expect, test } from "vitest";
import { lacks, makeHome } from "../../../test/harness/index.ts";
import { disarm } from "./git-programs.ts";
import { findProgram } from "./processes.ts";

const KEY = "filter.lfs.process";

test.skipIf(lacks("git-lfs"))("LFS named by a path stays on only if that is the installed one (git-lfs)", async () => {
  const home = await makeHome({ files: { "git-lfs": "" } });
  const disarmed = (value, keepsLfs = true) => disarm([{ isProjects: true, key: KEY, value }], keepsLfs);
  const installed = `${findProgram("git-lfs")} filter-process`;
  expect(disarmed(installed)).toEqual({ settings: [`${KEY}=git-lfs filter-process`], filters: [] });
  const others = [`${home.path("git-lfs")} filter-process`, `${installed}; true`];
  expect(others.map((value) => disarmed(value).filters)).toEqual([["lfs"], ["lfs"]]);
  expect(disarmed(installed, false).filters).toEqual(["lfs"]);
});
