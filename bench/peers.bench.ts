import { join, resolve } from "node:path";
import { Home } from "../test/harness/home.ts";
import { call, type ModelRequest, type Reply } from "../test/harness/model.ts";
import { RpcPi } from "../test/harness/rpc.ts";
import { listen } from "../test/harness/server.ts";
import { requestTokens } from "../test/harness/tokens.ts";
import { type BenchOptions, type Figure, median, processTree } from "./measure.ts";
import { type Start, startOnce } from "./start-once.ts";

const ROUNDS = 15;
const CHILDREN = 4;
const PAGE = `<title>Tides</title><article><h1>Tides</h1>${"<p>High water comes twice a day, and a little later each time.</p>".repeat(200)}</article>`;

interface Contender {
  name: string;
  /** What loads it; pi-rig itself unless given. */
  packages?: string[];
  startChildren?(tasks: string[]): Reply;
  fetchTool?: string;
}

/** pi-rig with everything, beside the two packages that each do one of its jobs. */
export default async function peers({ peers: folder }: BenchOptions): Promise<Figure[] | string> {
  if (!folder) return "give --peers FOLDER, where you ran: npm install --legacy-peer-deps pi-subagents pi-web-access";
  const installed = (name: string): string[] => [resolve(folder, "node_modules", name)];
  const contenders: Contender[] = [
    {
      name: "pi-rig",
      startChildren: (tasks) => call("task", { tasks: tasks.map((task) => ({ task })), async: false }),
      fetchTool: "fetch",
    },
    {
      name: "pi-subagents",
      packages: installed("pi-subagents"),
      // Its cheapest form: with `async: false` on each, the children run in Pi's process.
      startChildren(tasks) {
        const runs = tasks.map((task, index) => ({ key: `child${index}`, agent: "delegate", task, async: false }));
        const text = `\`\`\`js workflow\nreturn await runs.all(${JSON.stringify(runs)});\n\`\`\``;
        return { text, ...call("subagent", { workflow: true, async: false }) };
      },
    },
    { name: "pi-web-access", packages: installed("pi-web-access"), fetchTool: "fetch_content" },
  ];
  const figures: Figure[] = [];
  for (const contender of contenders) {
    const [bare, home] = await Promise.all([Home.create({ bare: true }), homeFor(contender)]);
    try {
      const own = [
        ...(await startUp(bare, home)),
        ...(await children(home, contender)),
        ...(await fetching(home, contender)),
      ];
      figures.push(...own.map((figure) => ({ ...figure, name: `${contender.name}: ${figure.name}` })));
    } finally {
      await Promise.all([bare.dispose(), home.dispose()]);
    }
  }
  return figures;
}

async function homeFor({ packages }: Contender): Promise<Home> {
  const home = await Home.create({ bare: packages !== undefined });
  home.rigArgs.push(...(packages ?? []).flatMap((path) => ["-e", path]));
  // pi-web-access reads a page on loopback only with this setting.
  home.write(join(home.agentDir, "web-search.json"), { ssrf: { allowRanges: ["127.0.0.1/32"] } });
  return home;
}

async function startUp(bare: Home, home: Home): Promise<Figure[]> {
  const pairs: [Start, Start][] = [];
  for (let round = 0; round < ROUNDS + 2; round++) pairs.push([await startOnce(bare), await startOnce(home)]);
  const warm = pairs.slice(2);
  const [bareTokens = 0, tokens = 0] = [bare, home].flatMap((one) =>
    one.model.requests.slice(-1).map((request) => requestTokens(request, one)),
  );
  return [
    { name: "start-up", value: median(warm.map(([without, loaded]) => loaded.ms / without.ms)), unit: "x" },
    {
      name: "memory added",
      value: median(warm.map(([without, loaded]) => loaded.megabytes - without.megabytes)),
      unit: "MB",
    },
    { name: "tokens added", value: tokens - bareTokens, unit: "" },
  ];
}

async function children(home: Home, { startChildren }: Contender): Promise<Figure[]> {
  if (!startChildren) return [];
  const runs: Start[] = [];
  for (let round = 0; round < 3; round++) {
    const pi = await RpcPi.start(home);
    await pi.prompt("Hello");
    const memory = (): number => processTree(pi.child.pid).reduce((sum, megabytes) => sum + megabytes, 0);
    const idle = memory();
    const allAsked = Promise.withResolvers<string>();
    let [calledAt, asked] = [0, 0];
    home.model.script(
      () => {
        calledAt = performance.now();
        return startChildren(Array.from({ length: CHILDREN }, (_, index) => `Errand ${index}`));
      },
      ...Array.from({ length: CHILDREN }, () => ({ receivedAt, text, last }: ModelRequest) => {
        if (!text.includes("Errand") || text.includes("Delegate.")) throw new Error(`No child started: ${last}`);
        if (++asked === CHILDREN) {
          runs.push({ ms: receivedAt - calledAt, megabytes: memory() - idle });
          allAsked.resolve("Answered.");
        }
        return allAsked.promise;
      }),
    );
    await pi.prompt("Delegate.");
    await pi.quit();
    if (asked < CHILDREN) throw new Error(`Only ${asked} children started: ${home.model.requests.at(-1)?.last}`);
  }
  return [
    {
      name: `${CHILDREN} children, call to the last first request`,
      value: median(runs.map(({ ms }) => ms)),
      unit: "ms",
    },
    { name: `${CHILDREN} children, memory added`, value: median(runs.map(({ megabytes }) => megabytes)), unit: "MB" },
  ];
}

async function fetching(home: Home, { fetchTool }: Contender): Promise<Figure[]> {
  if (!fetchTool) return [];
  const site = await listen((_request, response) => response.setHeader("content-type", "text/html").end(PAGE));
  const [first, later]: [number[], number[]] = [[], []];
  try {
    for (let round = 0; round < 5; round++) {
      const pi = await RpcPi.start(home);
      await pi.prompt("Hello");
      for (let count = 0; count < 4; count++) {
        const { text } = await pi.tool(fetchTool, { url: `${site.url}/${round}/${count}` });
        if (!text.includes("High water")) throw new Error(`The page did not arrive: ${text}`);
        const [called = 0, answered = 0] = home.model.requests.slice(-2).map(({ receivedAt }) => receivedAt);
        (count === 0 ? first : later).push(answered - called);
      }
      await pi.quit();
    }
  } finally {
    site.close();
  }
  return [
    { name: "the first page, call to result", value: median(first), unit: "ms" },
    { name: "a later page", value: median(later), unit: "ms" },
  ];
}
