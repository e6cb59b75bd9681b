// Many hooks parse the transcript, so they get a copy of the conversation in Claude Code's form.
import { mkdtempSync, rmSync } from "node:fs";
import { appendFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { AssistantMessage } from "@earendil-works/pi-ai";
import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { textOf } from "../../kit/output/text.ts";
import { unwrapCall } from "../../kit/owners/use-tool-call.ts";
import { Queue } from "../../kit/process/queue.ts";
import { privateTempDir } from "../../kit/storage/paths.ts";
import { viewsAfter } from "./tool-views.ts";

type Session = ExtensionContext["sessionManager"];

/** Between two writes Pi gets to draw, however long the conversation is. */
const ENTRIES_AT_ONCE = 100;

/** At module level, since a hook may still read the copy of a session that has ended. All go when Pi does. */
let folder: string | undefined;
/** By path: how many entries a copy has, and the last of them. */
const copies = new Map<string, { count: number; lastId?: string }>();
const writes = new Queue();

/** Brings the copy up to date with the branch, and returns its path. */
export function transcriptOf(session: Session): Promise<string> {
  const sessionId = session.getSessionId();
  const cwd = session.getCwd();
  const branch = session.getBranch();
  return writes.run(async () => {
    const path = join(ownFolder(), `${encodeURIComponent(sessionId)}.jsonl`);
    const copy = copies.get(path);
    // After a rewind, the branch no longer starts with what was written.
    const kept = copy && branch[copy.count - 1]?.id === copy.lastId ? copy.count : 0;
    copies.delete(path);
    if (kept === 0) await writeFile(path, "", { mode: 0o600 });
    for (let from = kept; from < branch.length; from += ENTRIES_AT_ONCE) {
      const lines = branch.slice(from, from + ENTRIES_AT_ONCE).map((entry) => lineOf(entry, sessionId, cwd));
      await appendFile(path, lines.join(""));
    }
    copies.set(path, { count: branch.length, lastId: branch.at(-1)?.id });
    return path;
  });
}

function ownFolder(): string {
  if (folder) return folder;
  const made = mkdtempSync(join(privateTempDir("hooks"), "transcripts-"));
  process.on("exit", () => rmSync(made, { recursive: true, force: true }));
  folder = made;
  return made;
}

function lineOf(entry: SessionEntry, sessionId: string, cwd: string): string {
  const message = messageOf(entry, cwd);
  if (!message) return "";
  const { id: uuid, parentId: parentUuid, timestamp } = entry;
  return `${JSON.stringify({ parentUuid, isSidechain: false, cwd, sessionId, type: message.role, message, uuid, timestamp })}\n`;
}

function messageOf(entry: SessionEntry, cwd: string): ({ role: string } & Record<string, unknown>) | undefined {
  if (entry.type !== "message") return undefined;
  const { message } = entry;
  if (message.role === "user") return { role: "user", content: textOf(message.content) };
  if (message.role === "toolResult") {
    const { toolCallId: tool_use_id, isError: is_error, content } = message;
    return { role: "user", content: [{ type: "tool_result", tool_use_id, content: textOf(content), is_error }] };
  }
  if (message.role !== "assistant") return undefined;
  const { input, output, cacheRead, cacheWrite } = message.usage;
  return {
    role: "assistant",
    model: message.model,
    content: message.content.flatMap((part) => partOf(part, cwd) ?? []),
    stop_reason: message.stopReason === "toolUse" ? "tool_use" : "end_turn",
    usage: {
      input_tokens: input,
      output_tokens: output,
      cache_read_input_tokens: cacheRead,
      cache_creation_input_tokens: cacheWrite,
    },
  };
}

function partOf(part: AssistantMessage["content"][number], cwd: string): object | undefined {
  if (part.type === "text") return { type: "text", text: part.text };
  if (part.type !== "toolCall") return undefined;
  const { tool, args } = unwrapCall(part.name, part.arguments);
  const [view] = viewsAfter({ tool, input: args, effects: [], caller: { cwd } }, "claude");
  return { type: "tool_use", id: part.id, name: view?.name ?? tool, input: view?.input ?? args };
}
