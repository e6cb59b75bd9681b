// The text of `/hooks`.
import { homedir } from "node:os";
import { relative } from "node:path";
import { clip, oneLine, plural } from "../../kit/output/text.ts";
import { isWithin } from "../../kit/storage/paths.ts";
import type { Definitions, Hook } from "./definitions.ts";
import { EVENT_NAMES } from "./events.ts";
import type { Runs } from "./runner.ts";

const MAX_OUTCOME = 300;
const NONE = "No hooks are in use. Add them under \"hooks\" in rig.json, or in Claude Code's or Codex's files.";

export function describeHooks({ hooks, problems }: Definitions, runs: Map<string, Runs>, project: string): string {
  const shown = (path: string): string => {
    if (project !== homedir() && isWithin(project, path)) return relative(project, path);
    return isWithin(homedir(), path) ? `~/${relative(homedir(), path)}` : path;
  };
  const rowsOf = ({ key, scope, label, source, pace }: Hook): string[] => {
    const where = [source.plugin ? `plugin ${source.plugin.name}` : shown(source.path), pace !== "awaited" && "async"];
    const what = scope ? `[${scope}] ${label}` : label;
    return [
      `  ${oneLine(what)}`,
      `    ${oneLine([...where, describeRuns(runs.get(key))].filter(Boolean).join(" · "))}`,
    ];
  };
  const listed = EVENT_NAMES.flatMap((event) => {
    const own = hooks.filter((hook) => hook.event === event);
    return own.length > 0 ? [event, ...own.flatMap(rowsOf)] : [];
  });
  const troubles = problems.map(({ path, what, problem }) => `  ${oneLine(`${shown(path)}: ${what}. ${problem}`)}`);
  return [
    ...(listed.length > 0 ? listed : [NONE]),
    ...(troubles.length > 0 ? ["Not understood", ...troubles] : []),
  ].join("\n");
}

function describeRuns(runs: Runs | undefined): string {
  if (!runs) return "not run yet";
  const { count, failures, last } = runs;
  const total = `${plural(count, "run")}${failures > 0 ? `, ${failures} failed` : ""}`;
  const time = new Date(last.at).toTimeString().slice(0, 8);
  return `${total} · last at ${time}, ${last.ms} ms, ${clip(oneLine(last.outcome), MAX_OUTCOME)}`;
}
