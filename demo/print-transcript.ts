import { clip, plainText, textOf } from "../src/kit/output/text.ts";
import type { Home } from "../test/harness/home.ts";
import { RpcPi, type RpcRecord } from "../test/harness/rpc.ts";
import { until } from "../test/harness/server.ts";
import type { Scene, Stage } from "./scene.ts";

const SHOWN_LINES = 24;

type Content = Parameters<typeof textOf>[0];

/** With no terminal, plays the scenes over RPC, prints what happens, and checks what the tools produced. */
export async function printTranscript(home: Home, scenes: Scene[], stage: Stage): Promise<void> {
  console.log("pi-rig demo. Pi and the tools are real; the model is scripted.");
  const pi = await RpcPi.start(home);
  for (const scene of scenes) {
    console.log(`\n== ${scene.title} ==`);
    const produced: string[] = [];
    for (const { type, replies = [] } of scene.beats(stage)) {
      console.log(`\nyou> ${type}`);
      const [firstEvent, requestsAtEnd] = [pi.events.length, home.model.requests.length + replies.length];
      home.model.script(...replies);
      await pi.send({ type: "prompt", message: type });
      const isOver = async (): Promise<boolean> =>
        home.model.requests.length >= requestsAtEnd && !(await pi.send({ type: "get_state" })).isStreaming;
      await until(isOver, `the replies to "${type}"`);
      for (const event of pi.events.slice(firstEvent)) {
        const output = realOutput(event);
        if (output) produced.push(output);
        const shown = output ? indent(output) : scriptedPart(event);
        if (shown) console.log(shown);
      }
    }
    for (const missing of scene.shows.filter((text) => !produced.join("\n").includes(text))) {
      console.error(`The scene failed: the tools never produced "${missing}".`);
      process.exitCode = 1;
    }
  }
  await pi.quit();
}

function realOutput(event: RpcRecord): string | undefined {
  if (event.method === "notify") return String(event.message);
  if (event.type === "tool_execution_end" && !event.parentToolCallId)
    return textOf((event.result as { content: Content }).content);
  const shown = event.type === "message_end" ? event.message : event.entry;
  const entry = shown as { display?: boolean; customType?: string; content: Content } | undefined;
  // The terminal shows a stage's instructions as the command that was typed, which is printed already.
  return entry?.display && entry.customType !== "rig:workflow" ? textOf(entry.content) : undefined;
}

function scriptedPart(event: RpcRecord): string | undefined {
  if (event.type === "tool_execution_start" && !event.parentToolCallId) {
    return `model (scripted) calls ${event.toolName} ${clip(JSON.stringify(event.args), 160)}`;
  }
  const message = event.type === "message_end" ? (event.message as { role: string; content: Content }) : undefined;
  return message?.role === "assistant" && textOf(message.content)
    ? `model (scripted)> ${textOf(message.content)}`
    : undefined;
}

function indent(output: string): string {
  const lines = plainText(output).trimEnd().split("\n");
  const more = lines.length > SHOWN_LINES ? [`… ${lines.length - SHOWN_LINES} more lines`] : [];
  return [...lines.slice(0, SHOWN_LINES), ...more].map((line) => `  │ ${line}`).join("\n");
}
