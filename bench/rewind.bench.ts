import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { REWIND_DEFAULTS } from "../src/history/rewind/index.ts";
import { Snapshotter } from "../src/history/snapshots/snapshotter.ts";
import { SnapshotStore } from "../src/history/snapshots/store.ts";
import { run } from "../src/kit/process/processes.ts";
import { Home } from "../test/harness/home.ts";
import { type Figure, median } from "./measure.ts";

const ROUNDS = 21;
/** git reads again any file that is as new as its index. */
const SETTLE_MS = 2100;

const fileAt = (index: number): string => `src/m${Math.floor(index / 500)}/d${Math.floor(index / 20)}/f${index}.ts`;

export default async function rewind(): Promise<Figure[]> {
  const usual = await measure(45_000);
  const largest = await measure(200_000);
  return [
    { name: "The first snapshot of 45,000 files, objects loose", value: usual.loose, unit: "s", atMost: 3 },
    { name: "The same, objects packed", value: usual.packed, unit: "s", atMost: 3 },
    { name: "A later snapshot of 45,000 files against git status", ...usual.later, unit: "x", atMost: 2 },
    { name: "The longest stall in those", value: usual.stall, unit: "ms", atMost: 100 },
    { name: "The first snapshot of 200,000 files, objects packed", value: largest.packed, unit: "s" },
    { name: "A later snapshot of 200,000 files against git status", ...largest.later, unit: "x", atMost: 2 },
  ];
}

async function measure(files: number) {
  const home = await Home.create();
  const stalls = monitorEventLoopDelay({ resolution: 5 });
  try {
    for (let index = 0; index < files; index++) home.write(fileAt(index), `export const v${index} = 1;\n`.repeat(40));
    await sleep(SETTLE_MS);
    await home.exec("sh", ["-c", "git init && git add . && git -c gc.auto=0 commit -qm start"]);
    stalls.enable();
    const loose = await time(await freshSnapshots(home, "loose"));
    await home.exec("git", ["gc"]);
    const snapshot = await freshSnapshots(home, "packed");
    const packed = await time(snapshot);
    const later = await compareWithStatus(home, snapshot);
    return { loose: loose / 1000, packed: packed / 1000, later, stall: stalls.max / 1e6 };
  } finally {
    stalls.disable();
    rmSync(home.project, { recursive: true });
    await home.dispose();
  }
}

async function freshSnapshots(home: Home, name: string): Promise<() => Promise<string>> {
  const store = await SnapshotStore.open(home.project, join(home.agentDir, "rig", name));
  const snapshotter = new Snapshotter(store, REWIND_DEFAULTS);
  return () => store.exclusively(() => snapshotter.take());
}

/** Each round changes three files and adds one, as a turn might. */
async function compareWithStatus(
  home: Home,
  snapshot: () => Promise<string>,
): Promise<Pick<Figure, "value" | "detail">> {
  const ours: number[] = [];
  const gits: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    for (const offset of [0, 3000, 6000]) appendFileSync(home.path(fileAt(offset + round)), "// changed\n");
    home.write(`src/new${round}.ts`, "");
    gits.push(await time(() => run("git", ["status"], { cwd: home.project, env: home.env, timeoutMs: 60_000 })));
    ours.push(await time(snapshot));
  }
  const detail = `${median(ours).toFixed(0)} against ${median(gits).toFixed(0)} ms`;
  return { value: median(ours) / median(gits), detail };
}

async function time(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}
