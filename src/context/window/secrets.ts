// Keeps what was read from or written to a secret file out of previews, search results and summaries.
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import { isSecretPath } from "../../kit/storage/secrets.ts";
import type { History } from "./history.ts";
import { type Call, messageText } from "./items.ts";
import { namesSecretFile } from "./protection.ts";

export const WITHHELD = "[secret withheld]";
const MAX_VALUES = 2000;

function secretCalls(history: History): Call[] {
  return history.items.flatMap(({ calls }) => calls.filter(({ isSecret }) => isSecret));
}

export function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

/** The values in a secret file that would not turn up in ordinary text by chance. */
function secretValues(text: string): string[] {
  return text.split("\n").flatMap((line) => {
    const [, name, value = ""] = /^\s*(?:export )?"?([\w.-]{1,80})"?\s*[=:]\s*["']?([^\s"',]+)/.exec(line) ?? [];
    if (!name) return /^[\w+/=-]{20,}$/.test(line.trim()) ? [line.trim()] : [];
    const isNamedSecret = /key|token|secret|pass|pwd|auth|credential/i.test(name);
    return value.length >= (isNamedSecret ? 6 : 16) ? [value] : [];
  });
}

/** Blanks those values wherever they were repeated, and the lines that a search printed from a secret file. */
export function redactor(history: History): (text: string) => string {
  const texts = secretCalls(history).flatMap(({ args: { path: _path, command: _command, ...written }, result }) => [
    ...stringsIn(written),
    result ? messageText(result.message) : "",
  ]);
  const values = [...new Set(texts.flatMap(secretValues))].sort((a, b) => b.length - a.length).slice(0, MAX_VALUES);
  const hideMatch = (line: string, path: string): string => (isSecretPath(path) ? `${path}: ${WITHHELD}` : line);
  return (text) =>
    values
      .reduce((rest, value) => rest.replaceAll(value, WITHHELD), text)
      .replace(/^([^\s:]{1,300}?)(?::\d+:|-\d+-|:(?=\S)).+/gm, hideMatch);
}

/** Copies of messages that are fit for Pi's summariser. */
export function withoutSecrets(history: History, messages: readonly AgentMessage[]): AgentMessage[] {
  const secretIds = new Set(secretCalls(history).map(({ id }) => id));
  const redact = redactor(history);
  return messages.map((message) => {
    if (message.role === "bashExecution") {
      return { ...message, output: namesSecretFile(message.command) ? WITHHELD : redact(message.output) };
    }
    if ((message.role === "user" || message.role === "custom") && typeof message.content === "string") {
      return { ...message, content: redact(message.content) };
    }
    if (!("content" in message) || !Array.isArray(message.content)) return message;
    const isSecretResult = message.role === "toolResult" && secretIds.has(message.toolCallId);
    const content = message.content.map((block) => {
      if (block.type === "text") return { ...block, text: isSecretResult ? WITHHELD : redact(block.text) };
      if (block.type === "thinking") return { ...block, thinking: redact(block.thinking) };
      if (block.type !== "toolCall") return block;
      const args = secretIds.has(block.id) ? { path: block.arguments.path } : block.arguments;
      const clean = JSON.stringify(args, (_key, value) => (typeof value === "string" ? redact(value) : value));
      return { ...block, arguments: JSON.parse(clean) };
    });
    return { ...message, content } as AgentMessage;
  });
}
