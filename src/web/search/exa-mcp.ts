// Exa's public MCP server, over streamable HTTP.
import { clip, isRecord, oneLine } from "../../kit/output/text.ts";
import { jsonObject, recordsIn, type ServiceReply, stringIn } from "../http/service.ts";
import { exaFilters, exaHit } from "./json-providers.ts";
import { type Provider, rejection } from "./provider.ts";

/** Unlike the usual tool, it takes filters and answers in JSON. */
const TOOL = "web_search_advanced_exa";
const PROTOCOL = "2025-06-18";
const HEADERS = { accept: "application/json, text/event-stream", "content-type": "application/json" };
const GREETING = { protocolVersion: PROTOCOL, capabilities: {}, clientInfo: { name: "pi-rig", version: "1" } };

export const exaMcp: Provider = {
  name: "Exa",
  async *pages(query, { ask }, account) {
    let headers: Record<string, string> = HEADERS;
    const send = async (message: object): Promise<ServiceReply> => {
      const reply = await ask(`mcp?tools=${TOOL}`, { headers, body: JSON.stringify({ jsonrpc: "2.0", ...message }) });
      if (reply.status >= 300) throw rejection(reply, account);
      return reply;
    };
    const session = (await send({ id: 1, method: "initialize", params: GREETING })).headers["mcp-session-id"];
    headers = { ...HEADERS, "mcp-protocol-version": PROTOCOL, ...(session ? { "mcp-session-id": `${session}` } : {}) };
    await send({ method: "notifications/initialized" });

    const contents = { textMaxCharacters: 400, enableHighlights: true, highlightsMaxCharacters: 400 };
    const params = { name: TOOL, arguments: { ...exaFilters(query), ...contents } };
    const { result, error } = answerIn((await send({ id: 2, method: "tools/call", params })).text);
    const text = stringIn(recordsIn(isRecord(result) && result.content)[0]?.text);
    const found = jsonObject(text);
    if (!found || (isRecord(result) && result.isError)) {
      const said = text || stringIn(isRecord(error) && error.message) || "no answer";
      throw new Error(`failed (${clip(oneLine(said), 120)}). Try again later, or set EXA_API_KEY.`);
    }
    yield recordsIn(found.results).map(exaHit);
  },
};

/** The reply is JSON, or events of which one is the answer. */
function answerIn(text: string): Record<string, unknown> {
  const events = text.split(/\r?\n\r?\n/).map((event) => (event.match(/(?<=^data:).*/gm) ?? []).join("\n"));
  return [text, ...events].map(jsonObject).find((message) => message?.id === 2) ?? {};
}
