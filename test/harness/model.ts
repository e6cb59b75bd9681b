// A scripted model that speaks OpenAI's chat completions protocol on loopback.
import type { ServerResponse } from "node:http";
import { text as readText } from "node:stream/consumers";
import { textOf } from "../../src/kit/output/text.ts";
import { listen } from "./server.ts";

export interface WireMessage {
  role: string;
  content: string | { type: string; text?: string }[] | null;
  tool_calls?: { id: string; function: { name: string; arguments: string } }[];
  tool_call_id?: string;
}

export interface ModelRequest {
  body: {
    model: string;
    messages: WireMessage[];
    tools?: { function: { name: string; description: string; parameters: unknown } }[];
  };
  /** `performance.now()` on arrival. */
  receivedAt: number;
  system: string;
  toolNames: string[];
  /** The text of the last message. */
  last: string;
  /** The text of every message. */
  text: string;
}

export interface Reply {
  text?: string;
  calls?: { name: string; args: unknown }[];
  usage?: Record<string, unknown>;
  /** Fails the request with this HTTP status, and `text` as its message. */
  status?: number;
  headers?: Record<string, string>;
}

export type Responder = (request: ModelRequest) => Reply | string | Promise<Reply | string>;
export type Step = Reply | string | Responder;

export interface ScriptedModel {
  url: string;
  requests: ModelRequest[];
  /** Queues one step for each coming request. */
  script(...steps: Step[]): void;
  /** Answers whenever the queue is empty. */
  fallback: Responder;
  close(): void;
}

/** A reply that calls one tool. */
export function call(name: string, args: unknown = {}): Reply {
  return { calls: [{ name, args }] };
}

export async function startModel(): Promise<ScriptedModel> {
  const queue: Step[] = [];
  let callCount = 0;
  const server = await listen(async (incoming, response) => {
    const receivedAt = performance.now();
    try {
      const raw = await readText(incoming);
      const request = describeRequest(JSON.parse(raw), receivedAt);
      model.requests.push(request);
      const step = queue.shift() ?? model.fallback;
      const reply = typeof step === "function" ? await step(request) : step;
      send(response, typeof reply === "string" ? { text: reply } : reply, raw.length, () => `call_${++callCount}`);
    } catch (error) {
      send(response, { status: 400, text: `The script failed: ${error}` }, 0, String);
    }
  });
  const model: ScriptedModel = {
    url: `${server.url}/v1`,
    requests: [],
    script: (...steps) => void queue.push(...steps),
    fallback: () => "Done.",
    close: server.close,
  };
  return model;
}

function describeRequest(body: ModelRequest["body"], receivedAt: number): ModelRequest {
  const texts = body.messages.map((message) => textOf(message.content ?? ""));
  return {
    body,
    receivedAt,
    system: ["system", "developer"].includes(body.messages[0]?.role ?? "") ? (texts[0] ?? "") : "",
    toolNames: body.tools?.map((tool) => tool.function.name) ?? [],
    last: texts.at(-1) ?? "",
    text: texts.join("\n"),
  };
}

function send(response: ServerResponse, reply: Reply, requestLength: number, nextCallId: () => string): void {
  if (reply.status) {
    response.writeHead(reply.status, { "content-type": "application/json", ...reply.headers });
    response.end(JSON.stringify({ error: { message: reply.text ?? "Scripted failure" } }));
    return;
  }
  const tool_calls = reply.calls?.map(({ name, args }, index) => ({
    index,
    id: nextCallId(),
    type: "function",
    function: { name, arguments: JSON.stringify(args) },
  }));
  const delta = { role: "assistant", content: reply.text, tool_calls };
  const usage = reply.usage ?? {
    prompt_tokens: Math.ceil(requestLength / 4),
    completion_tokens: Math.ceil(JSON.stringify(delta).length / 4),
  };
  const chunks = [
    { choices: [{ index: 0, delta }] },
    { choices: [{ index: 0, delta: {}, finish_reason: tool_calls ? "tool_calls" : "stop" }], usage },
  ];
  response.writeHead(200, { "content-type": "text/event-stream", ...reply.headers });
  response.end(
    `${chunks.map((chunk) => `data: ${JSON.stringify({ id: "scripted", ...chunk })}\n\n`).join("")}data: [DONE]\n\n`,
  );
}
