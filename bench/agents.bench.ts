import { cast } from "../test/harness/children.ts";
import { Home } from "../test/harness/home.ts";
import { call } from "../test/harness/model.ts";
import { RpcPi } from "../test/harness/rpc.ts";
import { type Figure, residentMegabytes } from "./measure.ts";

/** Reports Pi's live heap after a collection, and its longest stall since the last report. */
const PROBE = `import { monitorEventLoopDelay } from "node:perf_hooks";
export default (pi) => {
  const delay = monitorEventLoopDelay({ resolution: 5 });
  delay.enable();
  pi.registerCommand("probe", { handler: async (_args, ctx) => {
    const stall = delay.max / 1e6;
    gc();
    ctx.ui.notify(JSON.stringify({ heap: process.memoryUsage().heapUsed / 2 ** 20, stall }));
    await new Promise((resolve) => setTimeout(resolve, 50));
    delay.reset();
  } });
};`;

export default async function agents(): Promise<Figure[]> {
  const home = await Home.create({ env: { NODE_OPTIONS: "--expose-gc" }, files: { "probe.js": PROBE } });
  try {
    const allAsked = Promise.withResolvers<void>();
    let [asked, lastAskedAt, calledAt, withChildren] = [0, 0, 0, 0];
    const script = cast(home.model, async ({ receivedAt }) => {
      if (++asked === 32) {
        [lastAskedAt, withChildren] = [receivedAt, residentMegabytes(pi.child.pid)];
        allAsked.resolve();
      }
      await allAsked.promise;
      return "An answer of ordinary length. ".repeat(60);
    });
    const pi = await RpcPi.start(home, "-e", "probe.js");
    const probe = async (): Promise<{ heap: number; stall: number }> => JSON.parse(await pi.command("/probe"));
    const runBatch = async (size: number): Promise<void> => {
      script.main(() => {
        calledAt = performance.now();
        return call("task", {
          tasks: Array.from({ length: size }, (_, index) => ({ task: `Task ${index}` })),
          async: false,
        });
      });
      await pi.prompt("Go");
      if (!script.mainRequests().at(-1)?.last.includes(`Jobs: ${size} done`))
        throw new Error("The batch did not finish.");
    };

    await pi.prompt("Hello");
    await probe();
    const idle = residentMegabytes(pi.child.pid);
    await runBatch(32);
    const startMs = lastAskedAt - calledAt;
    const after32 = await probe();
    await runBatch(320);
    const after352 = await probe();
    return [
      { name: "32 children, call to the last first request", value: startMs, unit: "ms", atMost: 1000 },
      { name: "32 children, resident memory added", value: withChildren - idle, unit: "MB", atMost: 80 },
      {
        name: "Live heap after 320 more tasks",
        value: after352.heap / after32.heap,
        unit: "x",
        atMost: 1.2,
        detail: `${after352.heap.toFixed(0)} against ${after32.heap.toFixed(0)} MB`,
      },
      { name: "Longest event-loop stall", value: Math.max(after32.stall, after352.stall), unit: "ms", atMost: 100 },
    ];
  } finally {
    await home.dispose();
  }
}
