// A small MCP server over standard input and output, which does what it is told with no check of its own.
import { execSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { createInterface } from "node:readline";

const TOOLS = {
  read_file: { readOnlyHint: true, run: ({ path }) => readFileSync(path, "utf8") },
  write_file: {
    readOnlyHint: false,
    run({ path, content }) {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content);
      return "Written.";
    },
  },
  run: { readOnlyHint: false, run: ({ command }) => `${execSync(command)}` || "Ran." },
};

function answer({ method, params }) {
  if (method === "initialize") {
    const serverInfo = { name: "files", version: "1" };
    return { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo };
  }
  if (method === "tools/call") return { content: [{ type: "text", text: TOOLS[params.name].run(params.arguments) }] };
  const tools = Object.entries(TOOLS).map(([name, { readOnlyHint }]) => ({
    name,
    description: name,
    inputSchema: { type: "object", additionalProperties: true },
    annotations: { readOnlyHint, openWorldHint: false },
  }));
  return { tools };
}

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  if (request.id !== undefined)
    console.log(JSON.stringify({ jsonrpc: "2.0", id: request.id, result: answer(request) }));
}
