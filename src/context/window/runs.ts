// A stub and its call still cost about 80 tokens on every request, which comes to most of a long
// session's context. So an automatic batch lets one stub stand for a run of tool steps.
import { clip, oneLine } from "../../kit/output/text.ts";
import type { History } from "./history.ts";
import { type Item, messageText, type Replacement, stepOf } from "./items.ts";
import { textReplacement } from "./stubs.ts";

const MAX_RUN_STEPS = 12;
/** A reply that says more than this stays a reply; less is quoted in the stub. */
const MAX_REMARK_CHARS = 200;

interface Run {
  /** The result whose stub tells of the steps after it. */
  host: Item;
  steps: Item[][];
}

/** The edits that fold the runs among `items`, which are consecutive. */
export function foldRuns(history: History, items: readonly Item[]): Map<Item, Replacement> {
  const isFree = (item: Item): boolean =>
    item.index <= (items.at(-1)?.index ?? -1) && !item.block && !item.isPinned && !history.protection(item);
  const runs: Run[] = [];
  for (const reply of items.filter(({ calls }) => calls.length > 0)) {
    const step = stepOf(reply);
    const last = step.reduce((a, b) => (b.index > a.index ? b : a));
    if (!step.every(isFree) || last.index !== reply.index + reply.calls.length) continue;
    const run = runs.at(-1);
    const isNext = run && reply.index === run.host.index + run.steps.flat().length + 1;
    const isRoutine = !reply.isSigned && messageText(reply.message).length <= MAX_REMARK_CHARS;
    if (isNext && isRoutine && run.steps.length < MAX_RUN_STEPS) run.steps.push(step);
    else runs.push({ host: last, steps: [] });
  }
  const edits = new Map<Item, Replacement>();
  for (const run of runs.filter(({ steps }) => steps.length > 0)) {
    edits.set(run.host, textReplacement(runStub(run)));
    for (const item of run.steps.flat()) edits.set(item, null);
  }
  return edits;
}

function runStub({ host, steps }: Run): string {
  const items = steps.flat();
  const counts = new Map<string, number>();
  for (const { tool, args, result } of items.flatMap(({ calls }) => calls)) {
    const subject = typeof args.path === "string" ? args.path : /^\s*[\w./-]+/.exec(String(args.command ?? ""))?.[0];
    const name = clip(oneLine(`${tool} ${subject ?? ""}`), 80) + (failed(result) ? " (failed)" : "");
    counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  const calls = [...counts].map(([name, count]) => (count > 1 ? `${name} x${count}` : name)).join(", ");
  const span = `m${host.index + 2}-m${host.index + 1 + items.length}`;
  const remarks = items.flatMap(({ message }) => (message.role === "assistant" && messageText(message).trim()) || []);
  const stub = `[cooled ${host.ref}: this ${failed(host) ? "error" : "result"}, then ${span}: ${calls}; see context_search]`;
  return remarks.length > 0 ? `${stub}\nYou said there: ${remarks.join("\n")}` : stub;
}

function failed(result: Item | undefined): boolean {
  return result?.message.role === "toolResult" && result.message.isError;
}
