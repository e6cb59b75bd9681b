import { Home } from "../test/harness/home.ts";
import { RpcPi } from "../test/harness/rpc.ts";
import { installTypeScript } from "../test/harness/typescript-project.ts";
import { type Figure, median } from "./measure.ts";

const USAGE_PROBE = `export default (pi) => {
  let peak = 0;
  setInterval(() => { peak = Math.max(peak, process.memoryUsage.rss()); }, 10).unref();
  pi.registerCommand("usage", { handler: async (_args, ctx) => {
    const { user, system } = process.cpuUsage();
    ctx.ui.notify(JSON.stringify({ cpu: (user + system) / 1e6, peak: peak / 2 ** 20, now: process.memoryUsage.rss() / 2 ** 20 }));
    peak = 0;
  } });
};`;

export default async function devtools(): Promise<Figure[]> {
  return [...(await inHome(flood)), ...(await inHome(warmDiagnostics))];
}

async function inHome(measure: (home: Home) => Promise<Figure[]>): Promise<Figure[]> {
  const home = await Home.create();
  return measure(home).finally(() => home.dispose());
}

async function flood(home: Home): Promise<Figure[]> {
  const pi = await RpcPi.start(home, "--perm", "yolo", "-e", home.write("probe.js", USAGE_PROBE));
  const usage = async (): Promise<{ cpu: number; peak: number; now: number }> => JSON.parse(await pi.command("/usage"));
  await pi.prompt("Hello");
  const before = await usage();
  const command = `yes ${"x".repeat(79)} | head -c 200000000`;
  const { text } = await pi.tool("proc", { action: "run", command, until: "exit", wait: 120 });
  if (!text.includes("Dropped: 2,495,000 lines")) throw new Error(`The flood did not arrive whole: ${text}`);
  const after = await usage();
  return [
    { name: "200 MB of output, Pi's CPU time", value: after.cpu - before.cpu, unit: "s", atMost: 2.5 },
    { name: "200 MB of output, peak memory added", value: after.peak - before.now, unit: "MB", atMost: 80 },
  ];
}

/** Each call follows a change to the file, so no answer can be a remembered one. */
async function warmDiagnostics(home: Home): Promise<Figure[]> {
  installTypeScript(home, 5);
  for (let index = 0; index < 50; index++) home.write(`src/m${index}.ts`, `export const value = ${index};\n`);
  const pi = await RpcPi.start(home, "--perm", "yolo");
  let round = 0;
  const timeCall = async (): Promise<number> => {
    home.write("main.ts", `import { value } from "./src/m1";\nconsole.log(value, missing${++round});\n`);
    const start = performance.now();
    const { text } = await pi.useTool("lsp_diagnostics", { paths: ["main.ts"] });
    if (!text.includes(`'missing${round}'`)) throw new Error(`Wrong diagnostics: ${text}`);
    return performance.now() - start;
  };
  const [cold, warm]: [number[], number[]] = [[], []];
  for (let pass = 0; pass < 5; pass++) {
    await pi.command("/lsp stop");
    cold.push(await timeCall());
    for (let count = 0; count < 5; count++) warm.push(await timeCall());
  }
  const detail = `${median(warm).toFixed(0)} against ${median(cold).toFixed(0)} ms, typescript-language-server`;
  return [
    {
      name: "Warm diagnostics against a fresh server",
      value: median(cold) / median(warm),
      unit: "x",
      atLeast: 10,
      detail,
    },
  ];
}
