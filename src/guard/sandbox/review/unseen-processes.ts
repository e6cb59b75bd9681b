// On Linux a command sees only sandboxed processes, so a search for one of the user's finds nothing.
import { readdirSync, readFileSync } from "node:fs";
import { attempt } from "../../../kit/process/disk.ts";
import type { Outline } from "../../policy/types.ts";
import { isSandboxed } from "../bubblewrap/processes.ts";
import type { Cause } from "./cause.ts";

const FINDS = /^(pgrep|pkill|pidof|killall) /;
const LISTS = /^(ps|lsof|fuser)( |$)/;
const MIN_NAME_LENGTH = 3;

export function unseenProcesses({ outline: { steps } }: { outline: Outline }): Cause[] {
  if (process.platform !== "linux") return [];
  const lists = steps.some((step) => LISTS.test(step));
  const searches = steps.filter((step) => FINDS.test(step) || (lists && /^(e?grep|rg) (?!-v)/.test(step)));
  const names = searches.map(
    (step) =>
      step
        .split(" ")
        .at(-1)
        ?.replace(/[[\]^$]/g, "") ?? "",
  );
  const isWanted = (line: string): boolean =>
    names.some((name) => name.length >= MIN_NAME_LENGTH && line.includes(name));
  const isMissed = names.length > 0 ? outsideCommandLines().some(isWanted) : lists;
  return isMissed ? [{ what: "it hides the processes that run outside it", isOnlyNoted: true }] : [];
}

function outsideCommandLines(): string[] {
  const pids = readdirSync("/proc").map(Number);
  const outside = pids.filter((pid) => pid > 0 && pid !== process.pid && !isSandboxed(pid));
  return outside.map((pid) => attempt(() => readFileSync(`/proc/${pid}/cmdline`, "utf8")) ?? "");
}
