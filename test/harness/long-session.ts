import { join } from "node:path";
import { Conversation } from "./conversation.ts";
import type { Home } from "./home.ts";

const SOURCE = "export function total(prices: number[]): number {\n  return prices.reduce((a, b) => a + b, 0);\n}\n";

/** Writes a session file of four entries a turn, for `--session`, and returns its path. */
export function longSession(home: Home, turns: number): string {
  const conversation = new Conversation();
  const scripted = { provider: "scripted", model: "scripted" };
  for (let turn = 1; turn <= turns; turn++) {
    conversation
      .user(`Question ${turn}.`)
      .reply("I will read it.", [{ tool: "read", args: { path: `${turn}.ts` }, result: SOURCE.repeat(40) }], scripted)
      .reply(`Answer ${turn}. It **adds** the prices:\n\n\`\`\`ts\n${SOURCE.repeat(3)}\`\`\``, [], scripted);
  }
  const { session } = conversation;
  const lines = [{ ...session.getHeader(), cwd: home.project }, ...session.getEntries()];
  return home.write(join(home.root, "long.jsonl"), lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
}
