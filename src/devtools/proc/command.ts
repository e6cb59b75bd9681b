import type { ExtensionContext, Theme } from "@earendil-works/pi-coding-agent";
import { present } from "../../kit/output/output.ts";
import { plural, textOf } from "../../kit/output/text.ts";
import { splitWord } from "../../kit/owners/commands.ts";
import type { Kit } from "../../kit/owners/kit.ts";
import { type LiveListSource, showLiveList } from "../../kit/ui/live-list.ts";
import { say } from "../../kit/ui/say.ts";
import type { ManagedProcess } from "./managed.ts";
import { adoptProcess, findProcess, forget, visibleTo } from "./manager.ts";
import { readLog } from "./reading.ts";
import { processRows } from "./report.ts";
import { foreground, processTable } from "./table.ts";

const NONE = "No process was started. Ask the model to run something in the background.";

export async function runProcCommand(kit: Kit, args: string, ctx: ExtensionContext): Promise<void> {
  const [word, rest] = splitWord(args);
  if (word === "" && ctx.mode === "tui" && processTable.size > 0) return showLiveList(ctx, kit.lifetime, liveList());
  if (word === "" || word === "list") return say(ctx, processRows(visibleTo(undefined), "user").join("\n") || NONE);
  if (word === "background") return say(ctx, sendToBackground(kit));
  if (!["logs", "stop", "kill", "forget"].includes(word))
    throw new Error(
      `/proc has no "${word}". Use list, logs <name> [lines] [--start], stop, kill, forget or background.`,
    );

  const words = rest.split(/\s+/).filter(Boolean);
  const [name, count] = words.filter((part) => part !== "--start");
  const managed = findProcess(name);
  if (word === "logs") {
    if (count && !/^[1-9]\d*$/.test(count)) throw new Error(`"${count}" is not a number of lines.`);
    const from = words.includes("--start") ? "start" : "last";
    const output = readLog(managed, "user", { from, lines: count ? Number(count) : undefined });
    const More = output.headers.More && `/proc logs ${managed.name} goes on`;
    const headers = { Process: `${managed.name}, ${managed.state}`, Dropped: output.headers.Dropped, More };
    return say(ctx, textOf((await present({ ...output, headers })).content));
  }
  if (word === "forget") forget(managed);
  else await managed.stop("user", word === "kill" ? "SIGKILL" : "SIGTERM");
  say(ctx, `${managed.name}: ${word === "forget" ? "forgotten" : managed.state}`);
}

function sendToBackground(kit: Kit): string {
  const waiting = [...foreground];
  foreground.clear();
  if (waiting.length === 0) return "No bash command is running, so there is nothing to send to the background.";
  const names = waiting.map((handOver) => handOver((command) => adoptProcess(kit, command)).name);
  return `Now in the background: ${names.join(", ")}. /proc shows the output.`;
}

function liveList(): LiveListSource {
  let drawn = { key: "", lines: [""] };
  const stopOrRemove = (managed: ManagedProcess): unknown =>
    managed.isRunning ? managed.stop("user") : forget(managed);
  return {
    title: "Processes",
    openLabel: "logs",
    ids: () => [...processTable.keys()],
    rows: (names, theme) =>
      processRows(
        names.map((name) => findProcess(name)),
        "user",
        theme,
      ),
    detail(name, _width, theme) {
      const managed = findProcess(name);
      managed.cursors.user = managed.log.end;
      const key = `${managed.inboxId} ${managed.log.end} ${JSON.stringify(managed.log.unfinished())}`;
      if (key !== drawn.key) drawn = { key, lines: logLines(managed, theme) };
      return drawn.lines;
    },
    actions: [{ key: "d", label: "stop or remove", run: (name) => stopOrRemove(findProcess(name)) }],
  };
}

function logLines({ log }: ManagedProcess, theme: Theme): string[] {
  const lost = log.start > 0 ? [theme.fg("dim", `… ${plural(log.start, "earlier line")} dropped`)] : [];
  const lines = log.tail(log.end).map(({ stream, text }) => {
    const line = text.slice(0, 1000).replaceAll("\t", "   ");
    return stream === "err" ? theme.fg("warning", line) : line;
  });
  return lines.length > 0 ? [...lost, ...lines] : [theme.fg("dim", "No output yet.")];
}
