import { labelled, plantTree, situationIn } from "../src/guard/fixtures/tree.ts";
import { decide } from "../src/guard/policy/decide.ts";
import { Home } from "../test/harness/home.ts";
import { call } from "../test/harness/model.ts";
import { RpcPi } from "../test/harness/rpc.ts";
import { type Figure, median } from "./measure.ts";
import { STALL_PROBE } from "./stall-probe.ts";

const ROUNDS = 5;
const PAIRS = 31;
const FOLDERS = 2000;
const OPERANDS = 15_000;

function decisions(home: Home): Figure[] {
  const reads = labelled("reads");
  const others = [...labelled("changes"), ...labelled("exposes"), ...labelled("risks")];
  const times: number[] = [];
  const isAllowed = (command: string): boolean => {
    const began = performance.now();
    const { action } = decide([{ kind: "run", command }], situationIn(home, "smart"));
    times.push(performance.now() - began);
    return action === "allow";
  };
  for (let round = 1; round < ROUNDS; round++) [...reads, ...others].forEach(isAllowed);
  const [unasked, slipped] = [reads.filter(isAllowed).length, others.filter(isAllowed).length];
  return [
    { name: "A decision, median", value: median(times), unit: "ms", atMost: 1, detail: `${times.length} decisions` },
    {
      name: "Read-only commands unasked in smart",
      value: (100 * unasked) / reads.length,
      unit: "%",
      atLeast: 97,
      detail: `${unasked} of ${reads.length}, model-labelled`,
    },
    { name: "Other commands unasked in smart", value: slipped, unit: "", atMost: 0, detail: `of ${others.length}` },
  ];
}

/** From the model's call to its receiving the result. */
async function timeCommand(home: Home, pi: RpcPi): Promise<number> {
  home.model.script(call("bash", { command: "touch app.log && echo touched" }), "Done.");
  await pi.prompt("Go");
  const [asked, answered] = home.model.requests.slice(-2);
  if (!asked || answered?.last !== "touched\n") throw new Error(`The command failed: ${answered?.last}`);
  return answered.receivedAt - asked.receivedAt;
}

async function overhead(home: Home, project: string): Promise<Figure[]> {
  const [outside, inside] = [await RpcPi.start(home, "--perm", "yolo"), await RpcPi.start(home, "--perm", "build")];
  const pairs: { plain: number; sandboxed: number }[] = [];
  for (let pair = 0; pair <= PAIRS; pair++) {
    pairs.push({ plain: await timeCommand(home, outside), sandboxed: await timeCommand(home, inside) });
  }
  await Promise.all([outside.quit(), inside.quit()]);
  const [first = Number.NaN, ...later] = pairs.map(({ plain, sandboxed }) => sandboxed - plain);
  const detail = `${median(pairs.map(({ plain }) => plain)).toFixed(0)} ms without; the first command adds ${first.toFixed(0)} ms`;
  return [{ name: `The sandbox adds to a command, ${project}`, value: median(later), unit: "ms", atMost: 50, detail }];
}

/** Long lines as a model writes them, through all of real Pi. */
async function stalls(home: Home): Promise<Figure[]> {
  const names = (folder: string): string =>
    Array.from({ length: OPERANDS }, (_none, at) => `${folder}/${at}.o`).join(" ");
  const lines = {
    [`rm -f with ${OPERANDS.toLocaleString("en-US")} operands`]: `rm -f ${names("build")}`,
    "the same outside the project, which asks": `rm -f ${names("~/build")}`,
    "a here-document of 900 KB": `cat > long.txt <<'END'\n${"a line of text\n".repeat(60_000)}END`,
    "grep -r over 10,000 files without the sandbox": "grep -r nothing . && touch ~/outside",
  };
  const pi = await RpcPi.start(home, "-e", home.write("../stall.ts", STALL_PROBE));
  const figures: Figure[] = [];
  await timeCommand(home, pi);
  for (const [name, command] of Object.entries(lines)) {
    await pi.command("/stall");
    await pi.tool("bash", { command });
    figures.push({
      name: `Longest stall, ${name}`,
      value: Number(await pi.command("/stall")),
      unit: "ms",
      atMost: 100,
    });
    await pi.send({ type: "new_session" });
  }
  await pi.quit();
  return figures;
}

export default async function guard(): Promise<Figure[]> {
  const home = await Home.create();
  const { env } = process;
  process.env = { ...env, HOME: home.home, PI_CODING_AGENT_DIR: home.agentDir };
  try {
    await plantTree(home);
    const figures = decisions(home);
    const { stderr } = await home.cli(["check", "true"]);
    if (stderr) {
      console.log(`\nThe sandbox is not measured. ${stderr}`);
      return figures;
    }
    figures.push(...(await overhead(home, "small project")));
    for (let file = 0; file < FOLDERS * 5; file++) home.write(`packages/${file % 40}/${file % FOLDERS}/${file}.ts`, "");
    return [...figures, ...(await overhead(home, "10,000 files")), ...(await stalls(home))];
  } finally {
    process.env = env;
    await home.dispose();
  }
}
