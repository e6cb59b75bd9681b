// A formatter outdates the model's copy of the file that it just wrote, so the model is told what changed.
import { relative } from "node:path";
import { generateUnifiedPatch, withFileMutationQueue } from "@earendil-works/pi-coding-agent";
import { fileOf, writesIn } from "../../kit/effects.ts";
import type { Call } from "../../kit/owners/calls.ts";
import type { Ports } from "../../kit/ports/index.ts";
import { disk } from "../../kit/process/disk.ts";

const MAX_FILE_BYTES = 4 * 1024 * 1024;
/** The time to find a diff grows with the square of this. */
const MAX_CHANGED_LINES = 200;
const MAX_DIFF_CHARS = 8000;

/** Runs `work` while no other call can change the files that this one wrote, and describes what it did to them. */
export function changesDuring(call: Call, ports: Ports, work: () => Promise<void>): Promise<string[]> {
  const { cwd } = call.caller;
  // In one order, so that two calls cannot wait for each other.
  const files = [...new Set(writesIn(call.effects).map((effect) => disk.real(fileOf(effect, cwd))))].sort();
  return holding(files, async () => {
    const before = files.map(contentOf);
    await work();
    const notes = files.map(async (file, index) => {
      const [old, now] = [before[index], contentOf(file)];
      if (old === now) return [];
      const name = relative(disk.real(cwd), file);
      if (now === undefined) return [`A hook then removed ${name}.`];
      const diff = (await ports.guard?.closes(file)) ? undefined : diffOf(name, old ?? "", now);
      return [`A hook then changed ${name}${diff ? `:\n${diff}` : ". Read it again before you edit it."}`];
    });
    return (await Promise.all(notes)).flat();
  });
}

function holding<Value>([file, ...others]: string[], work: () => Promise<Value>): Promise<Value> {
  return file === undefined ? work() : withFileMutationQueue(file, () => holding(others, work));
}

function contentOf(file: string): string | undefined {
  return disk.bytes(file, 0, MAX_FILE_BYTES)?.toString();
}

/** Undefined if it would be long. */
function diffOf(name: string, old: string, now: string): string | undefined {
  if (now.includes("\0") || changedLines(old, now) > MAX_CHANGED_LINES) return undefined;
  const patch = generateUnifiedPatch(name, old, now, 2);
  const hunks = patch.slice(patch.indexOf("\n@@") + 1).trimEnd();
  return hunks.length <= MAX_DIFF_CHARS ? hunks : undefined;
}

/** An estimate. It compares pairs of neighbours, so that lines which only moved count too. */
function changedLines(old: string, now: string): number {
  const balance = new Map<string, number>();
  const count = (text: string, step: number): void => {
    const lines = text.split("\n");
    for (const [index, line] of lines.entries()) {
      const pair = `${lines[index - 1]}\n${line}`;
      balance.set(pair, (balance.get(pair) ?? 0) + step);
    }
  };
  count(old, 1);
  count(now, -1);
  return balance.values().reduce((sum, difference) => sum + Math.abs(difference), 0);
}
