import { existsSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { findProgram } from "../src/kit/process/processes.ts";
import { Home, type HomeOptions, PI_CLI } from "../test/harness/home.ts";
import { until } from "../test/harness/server.ts";
import { Terminal } from "../test/harness/terminal.ts";
import { type Figure, median } from "./measure.ts";

const START_PAIRS = 61;
const WATCH_MS = 10_000;
const FILES = 50_000;
const REFRESHES = 6;
const SCREEN = { columns: 200, rows: 50 };
const ROSE = {
  settings: { look: { header: "rose", frame: true, indicator: "rain" } },
  piSettings: { theme: "rose-cyberdeck" },
  env: { COLORTERM: "truecolor" },
};

// Loaded into Pi. On a signal it reports what happened since the last one.
const PROBE = `
let [timers, cpu, since] = [0, process.cpuUsage(), performance.now()];
for (const name of process.env.PROBE_TIMERS ? ["setTimeout", "setInterval"] : []) {
  const original = globalThis[name];
  globalThis[name] = (work, ...rest) => {
    const isOurs = new Error().stack.split("\\n")[2]?.includes("rig.cjs");
    return original(isOurs ? (...args) => (timers++, work(...args)) : work, ...rest);
  };
}
const delays = require("node:perf_hooks").monitorEventLoopDelay({ resolution: 1 });
if (process.env.PROBE_STALLS) delays.enable();
process.on("SIGUSR2", () => {
  const { user, system } = process.cpuUsage(cpu);
  const report = { timers, corePercent: (user + system) / 10 / (performance.now() - since), stallMs: delays.max / 1e6 };
  require("node:fs").writeFileSync(process.env.PROBE_REPORT, JSON.stringify(report));
  [timers, cpu, since] = [0, process.cpuUsage(), performance.now()];
  delays.reset();
});`;

interface Report {
  timers: number;
  corePercent: number;
  stallMs: number;
}

async function inRepository<Result>(options: HomeOptions, work: (home: Home) => Promise<Result>): Promise<Result> {
  const home = await Home.create({ ...options, files: { "docs/a.md": "text\n", ...options.files } });
  try {
    await home.exec("sh", ["-ec", "git init -q; git add .; git -c gc.auto=0 commit -qm first"]);
    return await work(home);
  } finally {
    await home.dispose();
  }
}

async function startProbed(
  home: Home,
): Promise<{ terminal: Terminal; during(work: () => Promise<unknown>): Promise<Report> }> {
  const path = home.path("../report.json");
  home.env.PROBE_REPORT = path;
  const command = [process.execPath, "--require", home.write("../probe.cjs", PROBE), PI_CLI, ...home.rigArgs];
  const terminal = await Terminal.start(home, { ...SCREEN, command });
  const report = async (): Promise<Report> => {
    rmSync(path, { force: true });
    process.kill(Number(terminal.tmux("display-message", "-p", "#{pane_pid}")), "SIGUSR2");
    return JSON.parse(await until(() => (existsSync(path) ? home.read(path) : "")));
  };
  // Pi goes on loading grammars after its first frame.
  await sleep(4000);
  return { terminal, during: (work) => report().then(work).then(report) };
}

async function startUp(bareHome: Home, rigHome: Home): Promise<Figure> {
  const starter = async (home: Home): Promise<() => Promise<number>> => {
    const terminal = await Terminal.start(home, SCREEN);
    return async () => {
      const requested = Promise.withResolvers<number>();
      home.model.script(({ receivedAt }) => {
        requested.resolve(receivedAt);
        return "Done.";
      });
      const began = performance.now();
      terminal.tmux("respawn-pane", "-k", process.execPath, PI_CLI, ...home.rigArgs, "--no-session", "Hello");
      const ms = (await requested.promise) - began;
      terminal.tmux("respawn-pane", "-k", "true");
      await sleep(300);
      return ms;
    };
  };
  const [startBare, startRig] = [await starter(bareHome), await starter(rigHome)];
  for (const warmUp of [startBare, startRig]) await warmUp();
  const pairs: { bare: number; rig: number }[] = [];
  for (let pair = 0; pair < START_PAIRS; pair++) {
    if (pair % 2) pairs.push({ bare: await startBare(), rig: await startRig() });
    else pairs.push({ rig: await startRig(), bare: await startBare() });
  }
  const [rig, bare] = (["rig", "bare"] as const).map((side) => median(pairs.map((pair) => pair[side])).toFixed(0));
  return {
    name: "Terminal start to first model request, in a repository",
    value: median(pairs.map((pair) => pair.rig / pair.bare)),
    unit: "x",
    atMost: 1.1,
    detail: `${rig} against ${bare} ms`,
  };
}

/** While the model is silent, and then after it has answered. */
async function workThenIdle(home: Home): Promise<{ working: Report; idle: Report }> {
  const { terminal, during } = await startProbed(home);
  const reply = Promise.withResolvers<string>();
  home.model.script("A line of an earlier answer.\n\n".repeat(200), () => reply.promise);
  await terminal.submit("Fill the screen");
  await terminal.waitFor(/answer\.\s+─{9}/);
  await terminal.submit("Now think");
  await sleep(4000);
  const working = await during(() => sleep(WATCH_MS));
  reply.resolve("Finished.");
  await sleep(6000);
  return { working, idle: await during(() => sleep(WATCH_MS)) };
}

/** Types without pause while `!` commands make the footer read the repository again. */
async function typeDuringRefreshes(home: Home): Promise<{ echoMs: number; stallMs: number }> {
  const { terminal, during } = await startProbed(home);
  const [echoes, stalls]: [number[], number[]] = [[], []];
  for (let round = 1; round <= REFRESHES; round++) {
    await terminal.submit("!echo line >> docs/a.md");
    await terminal.waitForGone(/^!echo|Running/m);
    const { stallMs } = await during(async () => {
      for (let typed = "k"; typed.length <= 50; typed += "k") {
        const began = performance.now();
        terminal.type("k");
        while (!terminal.screen().includes(`\n${typed}`))
          if (performance.now() - began > WATCH_MS) throw new Error("No echo.");
        echoes.push(performance.now() - began);
        await sleep(30);
      }
    });
    stalls.push(stallMs);
    if (home.rigArgs.length > 0) await terminal.waitFor(`main  +${round} `);
    terminal.press("C-u");
  }
  return { echoMs: median(echoes), stallMs: Math.max(...stalls) };
}

export default async function screen(): Promise<Figure[] | string> {
  if (!findProgram("tmux")) return "it needs tmux.";
  const start = await inRepository({ bare: true }, (bare) => inRepository({}, (rig) => startUp(bare, rig)));
  const [spinner, rain] = [await inRepository({ bare: true }, workThenIdle), await inRepository(ROSE, workThenIdle)];
  // In a run of its own, since the probe takes a stack trace for each of Pi's frames.
  const counted = await inRepository({ ...ROSE, env: { ...ROSE.env, PROBE_TIMERS: "1" } }, workThenIdle);
  if (counted.working.timers === 0) throw new Error("The probe did not see the rain's timer.");
  const files = Object.fromEntries(Array.from({ length: FILES }, (_, file) => [`${file % 250}/${file}.txt`, "line\n"]));
  const large = { files, env: { PROBE_STALLS: "1" } };
  const bare = await inRepository({ ...large, bare: true }, typeDuringRefreshes);
  const rig = await inRepository(large, typeDuringRefreshes);
  return [
    start,
    {
      name: "Timers that fire in 10 idle seconds, in the rose look",
      value: counted.idle.timers,
      unit: "",
      atMost: 0,
      detail: `${counted.working.timers} while it rains`,
    },
    {
      name: "All of Pi while it rains, at 200 columns",
      value: rain.working.corePercent,
      unit: "% of a core",
      atMost: 5,
      detail: `${spinner.working.corePercent.toFixed(1)}% with bare Pi's spinner`,
    },
    {
      name: "A key's echo while the footer reads 50,000 files",
      value: rig.echoMs / bare.echoMs,
      unit: "x",
      detail: `${rig.echoMs.toFixed(1)} against ${bare.echoMs.toFixed(1)} ms, tmux included`,
    },
    {
      name: "Longest event-loop stall meanwhile",
      value: rig.stallMs,
      unit: "ms",
      atMost: 100,
      detail: `${bare.stallMs.toFixed(0)} ms in bare Pi`,
    },
  ];
}
