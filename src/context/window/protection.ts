// What may never be changed because of what it is. `History` adds what is protected by where it stands.
import { createRequire } from "node:module";
import { posix } from "node:path";
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { ToolCall } from "@earendil-works/pi-ai";
import type picomatch from "picomatch";
import { packagePath } from "../../kit/paths.ts";
import { isSecretPath } from "../../kit/secrets.ts";
import { type Call, messageText, unwrapCall } from "./items.ts";
import type { ContextSettings } from "./settings.ts";

const SECRET_FILE = "secret file";
export const SKILL = "loaded skill";
const CHILD_RESULT = "child result";
const CUSTOM_TYPES: Record<string, string> = { "rig:skill": SKILL, "rig:inbox": CHILD_RESULT };

export type CallReader = (block: ToolCall) => Call;

/** This module loads in every session, and most have no globs, so the package loads only for those that do. */
function matcher(globs: string[], options: picomatch.PicomatchOptions): (name: string) => boolean {
  if (globs.length === 0) return () => false;
  const compile: typeof picomatch = createRequire(packagePath("package.json"))("picomatch");
  return compile(globs, options);
}

export function callReader(settings: Pick<ContextSettings, "protectTools" | "protectFiles">): CallReader {
  const isProtectedTool = matcher(settings.protectTools.filter(Boolean), { nocase: true });
  const globs = settings.protectFiles.filter(Boolean).map((glob) => posix.normalize(glob));
  const matches = matcher([...globs, ...globs.map((glob) => `**/${glob}`)], { dot: true });
  return (block) => {
    const { tool, args } = unwrapCall(block.name, block.arguments ?? {});
    const paths = pathsOf(args);
    const isSecret = paths.some(isSecretPath);
    const reasons: [boolean, string][] = [
      [isSecret, SECRET_FILE],
      [tool === "task" || tool === "hub", CHILD_RESULT],
      [tool !== "edit" && tool !== "write" && paths.some((path) => /(^|[\\/])SKILL\.md$/i.test(path)), SKILL],
      [isProtectedTool(tool), "protected tool"],
      [paths.some((path) => matches(posix.normalize(path))), "protected file"],
      [hasProtectTag(JSON.stringify(args)), "<protect> text"],
    ];
    return { id: block.id, tool, args, isSecret, protection: reasons.find(([applies]) => applies)?.[1] };
  };
}

/** The files that a call names. In a command, any word that looks like a file name may be one. */
function pathsOf({ path, file_path, paths, command }: Record<string, unknown>): string[] {
  const words = typeof command === "string" ? command.split(/[\s"'`;|&<>()=]+/).filter((w) => /[./_]/.test(w)) : [];
  return [path, file_path, paths, words]
    .flat()
    .flatMap((name) => (typeof name === "string" ? [name.replace(/^@/, "")] : []));
}

export function contentProtection(message: AgentMessage): string | undefined {
  if (!("content" in message)) return "kept by Pi";
  if (message.role === "custom" && Object.hasOwn(CUSTOM_TYPES, message.customType)) {
    return CUSTOM_TYPES[message.customType];
  }
  const text = messageText(message);
  if (/^<skill\s/m.test(text)) return SKILL;
  if (hasProtectTag(text)) return "<protect> text";
  return Array.isArray(message.content) && message.content.some(({ type }) => type === "image") ? "image" : undefined;
}

function hasProtectTag(text: string): boolean {
  const start = text.search(/<protect>/i);
  return start >= 0 && /<\/protect>/i.test(text.slice(start));
}

export function hasSignedReasoning(message: AgentMessage): boolean {
  if (message.role !== "assistant") return false;
  return (message.content ?? []).some(
    (block) =>
      (block.type === "thinking" && (block.thinkingSignature || block.redacted)) ||
      (block.type === "toolCall" && block.thoughtSignature),
  );
}

export function namesSecretFile(command: string): boolean {
  return pathsOf({ command }).some(isSecretPath);
}
