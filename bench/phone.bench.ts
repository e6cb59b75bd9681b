// Twenty clients on a branch of 5,000 entries: one page in Chromium, and nineteen on the same stream without one.
import { setTimeout as sleep } from "node:timers/promises";
import { findProgram } from "../src/kit/process/processes.ts";
import { launchChromium, phoneTab } from "../test/harness/browser.ts";
import { Home } from "../test/harness/home.ts";
import { longSession } from "../test/harness/long-session.ts";
import { invitationIn, PHONE_SETTINGS, Phone } from "../test/harness/phone.ts";
import { RpcPi } from "../test/harness/rpc.ts";
import { until } from "../test/harness/server.ts";
import { type Benchmark, median } from "./measure.ts";
import { STALL_PROBE } from "./stall-probe.ts";

const TURNS = 1250;
const CLIENTS = 20;
const ROUNDS = 5;
/** Long enough for the idle renderer to have ended. */
const IDLE_MS = 32_000;
// Pi's own request for so long a branch is a stall too, so the probe starts on a command, not with a turn.
const PROBE = STALL_PROBE.replace(/pi\.on\(.*/, 'pi.registerCommand("watch", { handler: () => void delay.enable() });');
const NOTE_PAINT = `new MutationObserver((_changes, observer) => {
  if (!document.querySelector("#items .hljs-keyword")) return;
  observer.disconnect();
  requestAnimationFrame(() => setTimeout(() => { window.paintedAt = performance.now(); }));
}).observe(document, { childList: true, subtree: true });`;

const benchmark: Benchmark = async () => {
  if (!findProgram("chromium")) return "it needs chromium.";
  const home = await Home.create({ settings: PHONE_SETTINGS, files: { "probe.ts": PROBE } });
  const browser = await launchChromium();
  try {
    const session = longSession(home, TURNS);
    const round = async (idleMs = 0): Promise<{ paint: number; all: number; opening: number; stall: number }> => {
      const pi = await RpcPi.start(home, "-e", "probe.ts", ...(idleMs ? [] : ["--session", session]));
      await pi.command("/watch");
      const phone = await Phone.start(pi);
      const opening = Number(await pi.command("/stall"));
      const { url, code } = invitationIn(await pi.command("/tunnel pair"));
      // Pairing renders the newest page ahead, so the cold round comes to its session afterwards.
      if (idleMs) await pi.send({ type: "switch_session", sessionPath: session });
      const page = await phoneTab(browser);
      await page.addInitScript(NOTE_PAINT);
      await sleep(idleMs);
      await pi.command("/watch");

      const started = performance.now();
      const served = async (): Promise<number> => {
        const events = await phone.stream("/view");
        await until(() => events.some(({ event }) => event === "transcript"));
        return performance.now() - started;
      };
      const others = Promise.all(Array.from({ length: CLIENTS - 1 }, served));
      await page.goto(`${url}/#${code}`);
      const paint = await until(() => page.evaluate<number | undefined>("window.paintedAt"));
      const all = Math.max(...(await others));

      const whole = async (): Promise<number> => (await phone.json<{ entries: unknown[] }>("/session")).entries.length;
      const lengths = await Promise.all(Array.from({ length: CLIENTS }, whole));
      if (Math.min(...lengths) < TURNS * 4) throw new Error(`/session gave only ${Math.min(...lengths)} entries.`);
      const stall = Number(await pi.command("/stall"));
      await page.close();
      await pi.quit();
      return { paint, all, opening, stall };
    };
    const rounds: Awaited<ReturnType<typeof round>>[] = [];
    while (rounds.length < ROUNDS) rounds.push(await round());
    const figure = (name: string, key: keyof (typeof rounds)[number], atMost: number) => {
      const values = rounds.map((measured) => measured[key]);
      return { name, value: median(values), unit: "ms", atMost, detail: values.map(Math.round).join(", ") };
    };
    return [
      figure("From the pairing link to the painted transcript", "paint", 1000),
      { name: "The same once, with the renderer cold", value: (await round(IDLE_MS)).paint, unit: "ms", atMost: 1000 },
      figure("Until the 19 other clients have it", "all", 1000),
      figure("Longest stall, /tunnel on and pairing", "opening", 100),
      figure("Longest stall, serving all 20 the page and then the whole branch", "stall", 100),
    ];
  } finally {
    await browser.close();
    await home.dispose();
  }
};

export default benchmark;
