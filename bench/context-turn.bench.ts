// The time that the context features add to a turn on a long branch, with what they make Pi do.
import { packagePath } from "../src/kit/storage/paths.ts";
import { Conversation } from "../test/harness/conversation.ts";
import { Home } from "../test/harness/home.ts";
import { call } from "../test/harness/model.ts";
import { RpcPi } from "../test/harness/rpc.ts";
import { onlyFeatures } from "./context/replay.ts";
import { filler } from "./context/trace.ts";
import { type Benchmark, median } from "./measure.ts";

const MESSAGES = 2000;
const TURNS = 60;
const ROUNDS = 3;

/** Replies too long to fold and results too short to stub, so that the branch stays as long as it is. */
function longSession(): object[] {
  const talk = new Conversation();
  for (let n = 0; talk.history.items.length < MESSAGES; n++) {
    if (n % 10 === 0) talk.user(filler(`user ${n}`, 200));
    const result = filler(`result ${n}`, n % 100 === 0 ? 140 : 80);
    talk.reply(filler(`reply ${n}`, 1000), [{ tool: "read", args: { path: `src/${n}.ts` }, result }]);
  }
  return [{ ...talk.session.getHeader() }, ...talk.session.getBranch()];
}

async function turnTimes(bare: boolean): Promise<number[]> {
  const home = await Home.create({
    bare,
    settings: onlyFeatures("context", "cache", "tools"),
    model: { contextWindow: 1_000_000 },
    files: { "a.txt": "one line" },
  });
  try {
    const [header, ...entries] = longSession();
    const lines = [{ ...header, cwd: home.project }, ...entries].map((entry) => `${JSON.stringify(entry)}\n`);
    const session = home.write("session.jsonl", lines.join(""));
    const pi = await RpcPi.start(home, "--session", session, "-e", packagePath("bench/context/stopwatch.ts"));
    home.model.script(...Array.from({ length: TURNS }, () => call("read", { path: "a.txt" })));
    await pi.prompt("Go on.");
    const sent = home.model.requests.at(-1)?.body.messages.length ?? 0;
    if (sent < MESSAGES) throw new Error(`The last request had only ${sent} messages.`);
    await pi.quit();
    return JSON.parse(home.read("times.json"));
  } finally {
    await home.dispose();
  }
}

const benchmark: Benchmark = async () => {
  const bare: number[] = [];
  const rig: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    bare.push(...(await turnTimes(true)));
    rig.push(...(await turnTimes(false)));
  }
  return [
    {
      name: "Added to a turn at 2,000 messages",
      value: median(rig) - median(bare),
      unit: "ms",
      atMost: 5,
      detail: `${median(rig).toFixed(1)} ms against ${median(bare).toFixed(1)} ms, medians of ${rig.length} turns`,
    },
  ];
};

export default benchmark;
