// Shell commands in a skill, whose output takes their place.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { callerOf } from "../../kit/caller.ts";
import { clip, errorMessage, oneLine, plainText } from "../../kit/output/text.ts";
import { runGuarded } from "../../kit/owners/run-guarded.ts";
import { isWithin } from "../../kit/storage/paths.ts";
import { resolvePath } from "../../kit/storage/resolve-path.ts";
import type { Arguments } from "./arguments.ts";
import type { SkillsSession } from "./catalogue.ts";
import { usersSkillFolders } from "./places.ts";
import type { Skill } from "./skill.ts";

const MAX_COMMANDS = 20;
const MAX_OUTPUT_CHARS = 50_000;
const BOUNDS = { timeoutMs: 30_000, maxBytes: 2 * 1024 * 1024 };
/** A whole fence, so that an example inside one is passed over, or an inline placeholder. */
const FENCE_OR_INLINE = /^ {0,3}(`{3,}|~{3,})([^`\n]*)\n(.*?)(?:^ {0,3}\1[`~]*[ \t]*$|$(?!\n))|(?<!\S)!`([^`\n]+)`/gms;

/** `literals` has one more item than `commands`, which lie between them. */
export function splitAtPlaceholders(body: string): { literals: string[]; commands: string[] } {
  const parts = { literals: [] as string[], commands: [] as string[] };
  let from = 0;
  for (const { 0: whole, 2: info, 3: fenced, 4: inline, index } of body.matchAll(FENCE_OR_INLINE)) {
    const command = inline ?? (info?.trim() === "!" ? fenced : undefined);
    if (command === undefined) continue;
    parts.literals.push(body.slice(from, index));
    parts.commands.push(command.trim());
    from = index + whole.length;
  }
  parts.literals.push(body.slice(from));
  return parts;
}

function isTrusted({ settings }: SkillsSession, { path, origin }: Skill, cwd: string): boolean {
  // Another agent's file runs its commands there, and here the guard judges each.
  if (origin) return true;
  if (/^(1|true|yes)$/i.test(process.env.PI_TRUST_PROJECT_SKILL_SHELL?.trim() ?? "")) return true;
  const folders = [...usersSkillFolders(), ...settings.trustedFolders];
  return folders.some((folder) => isWithin(resolvePath(folder, cwd), path));
}

/** The body, with each command's output or the reason why there is none. */
export async function fillPlaceholders(
  host: SkillsSession,
  skill: Skill,
  { wasNamed, args }: { wasNamed: boolean; args: Arguments },
  ctx: ExtensionContext,
): Promise<string> {
  const { literals, commands } = splitAtPlaceholders(skill.body);
  const request = { tool: "skill", caller: callerOf(ctx), signal: ctx.signal };
  const env = { PI_SKILL_DIR: skill.folder, PI_WORKSPACE: request.caller.cwd };
  const outputOf = async (command: string, position: number): Promise<string> => {
    if (!isTrusted(host, skill, ctx.cwd)) throw new Error("this skill's folder is not in skills.trustedFolders");
    if (!wasNamed) throw new Error("this skill was not asked for by name");
    if (position >= MAX_COMMANDS) throw new Error(`a skill may run ${MAX_COMMANDS} commands`);
    const { code, stdout, stderr } = await runGuarded(host.kit, command, request, { ...BOUNDS, env });
    const parts = [stdout.trimEnd(), stderr.trim() && `[stderr: ${stderr.trim()}]`];
    const output = clip(plainText(parts.filter(Boolean).join("\n")), MAX_OUTPUT_CHARS);
    return code === 0 ? output : `${output}\n[\`${oneLine(command)}\` failed with exit code ${code}]`.trimStart();
  };
  let text = args.inText(literals[0] ?? "");
  for (const [position, command] of commands.map((one) => args.inCommand(one)).entries()) {
    text += await outputOf(command, position).catch(
      (error: unknown) => `[no output from \`${oneLine(command)}\`: ${errorMessage(error)}]`,
    );
    text += args.inText(literals[position + 1] ?? "");
  }
  return text;
}
