// Gathers what a decision depends on, for Pi and for `pi-rig check` alike.
import { homedir, tmpdir } from "node:os";
import { basename, dirname } from "node:path";
import { getAgentDir, getDocsPath, getExamplesPath, getReadmePath } from "@earendil-works/pi-coding-agent";
import { isWithin, packagePath, resolveUserPath } from "../kit/paths.ts";
import { spillDir } from "../kit/spill.ts";
import { errorMessage } from "../kit/text.ts";
import { projectGrants } from "./grants.ts";
import { effectiveNetwork, type Mode, type NetworkSetting } from "./modes.ts";
import { disk } from "./policy/files.ts";
import { RuleBook } from "./policy/rules.ts";
import type { Places, Situation } from "./policy/types.ts";
import type { GuardSettings } from "./settings.ts";

export interface Inputs extends Pick<Situation, "tool" | "caller" | "sandbox"> {
  project: string;
  settings: GuardSettings;
  problems: string[];
  mode: Mode;
  network: NetworkSetting;
  /** Allow rules beyond those of the settings and the project. */
  grants?: string[];
  /** The main file of each loaded skill. */
  skills?: () => string[];
}

export function situationOf(inputs: Inputs): Situation {
  const { settings, mode, tool, caller, sandbox } = inputs;
  const places = placesOf(inputs);
  const problems = [...inputs.problems];
  const allow = [...settings.allow, ...(mode.allow ?? []), ...(inputs.grants ?? [])];
  try {
    allow.push(...projectGrants(places.project));
  } catch (error) {
    problems.push(errorMessage(error));
  }
  const lists = { allow, ask: [...settings.ask, ...(mode.ask ?? [])], deny: [...settings.deny, ...(mode.deny ?? [])] };
  const rules = new RuleBook(lists, { ...places, files: disk });
  const network = effectiveNetwork(mode, inputs.network);
  return { mode, network, rules, places, files: disk, env: process.env, tool, caller, sandbox, problem: problems[0] };
}

function placesOf({ project, settings, skills }: Inputs): Places {
  const temp = disk.real(tmpdir());
  const readable = (): string[] => [
    spillDir(),
    getDocsPath(),
    getExamplesPath(),
    getReadmePath(),
    ...["docs", "skills", "roles", "prompts"].map((folder) => packagePath(folder)),
    ...(skills?.() ?? []).map((file) => (/^skill\.md$/i.test(basename(file)) ? dirname(file) : file)),
  ];
  // Pi saves long output and pasted images straight into the temp folder.
  const isPiOutput = (path: string): boolean => dirname(path) === temp && /^pi-[\w-]+\.\w+$/.test(basename(path));
  return {
    project: disk.real(project),
    home: disk.real(homedir()),
    agentDir: disk.real(getAgentDir()),
    folders: settings.folders.map((folder) => disk.real(resolveUserPath(folder, project))),
    temp: [...new Set([temp, disk.real("/tmp"), disk.real("/var/tmp")])],
    isReadable: (path) => isPiOutput(path) || readable().some((folder) => isWithin(disk.real(folder), path)),
  };
}
