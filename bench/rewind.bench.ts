import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { takeSnapshot } from "../src/history/rewind/snapshot.ts";
import { SnapshotStore } from "../src/history/rewind/store.ts";
import { run } from "../src/kit/process/processes.ts";
import { Home } from "../test/harness/home.ts";
import { type Figure, median } from "./measure.ts";

const LIMITS = { maxFiles: 50_000, maxFileMegabytes: 10, maxTotalMegabytes: 500 };
const fileAt = (index: number): string => `src/m${Math.floor(index / 500)}/d${Math.floor(index / 20)}/f${index}.ts`;

async function time(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Each round changes three files and adds one, as a turn might. */
export default async function rewind(): Promise<Figure[]> {
  const home = await Home.create();
  try {
    for (let index = 0; index < 10_000; index++) home.write(fileAt(index), `export const v${index} = 1;\n`.repeat(40));
    // Git reads again any file that is as new as its index.
    await sleep(2100);
    await home.exec("sh", ["-c", "git init && git add . && git -c gc.auto=0 commit -m start"]);
    const store = await SnapshotStore.open(home.project, join(home.agentDir, "rig", "snapshots"));
    const snapshot = (): Promise<string> => store.exclusively(() => takeSnapshot(store, LIMITS));
    const first = await time(snapshot);
    const [ours, gits]: [number[], number[]] = [[], []];
    for (let round = 0; round < 61; round++) {
      for (const offset of [0, 3000, 6000]) appendFileSync(home.path(fileAt(offset + round)), "// changed\n");
      home.write(`src/new${round}.ts`, "");
      gits.push(await time(() => run("git", ["status"], { cwd: home.project, env: home.env, timeoutMs: 60_000 })));
      ours.push(await time(snapshot));
    }
    const detail = `${median(ours).toFixed(0)} against ${median(gits).toFixed(0)} ms; the first took ${(first / 1000).toFixed(1)} s`;
    return [
      {
        name: "A snapshot of 10,000 files against git status",
        value: median(ours) / median(gits),
        unit: "x",
        atMost: 2,
        detail,
      },
    ];
  } finally {
    await home.dispose();
  }
}
