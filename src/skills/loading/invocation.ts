// What a skill or command becomes when it is used: its text, filled in, and what it lends to the run.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { callerOf } from "../../kit/caller.ts";
import { oneLine } from "../../kit/output/text.ts";
import type { Kit } from "../../kit/owners/kit.ts";
import { namesIn } from "../../kit/settings/frontmatter.ts";
import { readPrompt } from "../../kit/storage/paths.ts";
import { say } from "../../kit/ui/say.ts";
import { Arguments } from "./arguments.ts";
import { attachmentsOf } from "./attachments.ts";
import type { SkillsSession } from "./catalogue.ts";
import { fillPlaceholders, splitAtPlaceholders } from "./placeholders.ts";
import type { Skill } from "./skill.ts";

export interface Use {
  /** Otherwise nothing runs. */
  wasNamed: boolean;
  args?: string;
}

export function isForked({ origin, fields }: Skill): boolean {
  return origin !== undefined && String(fields.context).toLowerCase() === "fork";
}

export async function invoke(host: SkillsSession, skill: Skill, use: Use, ctx: ExtensionContext): Promise<string> {
  const { wasNamed, args: typed = "" } = use;
  const args = argumentsOf(skill, typed, ctx);
  const body = await fillPlaceholders(host, skill, { wasNamed, args }, ctx);
  const rest = typed && !args.wereUsed ? [`ARGUMENTS: ${typed}`] : [];
  if (!skill.origin || !wasNamed) return [body, ...rest].join("\n\n");

  const prose = [...splitAtPlaceholders(skill.body).literals.map((literal) => args.inText(literal)), typed].join("\n");
  const text = [body, ...rest, ...(await attachmentsOf(host.kit, skill, prose, ctx))].join("\n\n");
  return isForked(skill) && !callerOf(ctx).child ? runInChild(host.kit, skill, text, ctx) : text;
}

/** Its `allowed-tools` and `hooks`, until the run ends. */
export function lendPowers({ ports }: Kit, skill: Skill, ctx: ExtensionContext): void {
  const { name, origin, fields } = skill;
  const args = argumentsOf(skill, "", ctx);
  const allowed = namesIn(fields["allowed-tools"]).map((entry) =>
    entry.replace(/\$\{\w+\}/g, (one) => args.inText(one)),
  );
  if (!origin || !ports.setUp || (allowed.length === 0 && !fields.hooks)) return;
  const waiting = `${name}: its allowed-tools and hooks are off until you review them with /rig trust.`;
  if (ports.setUp.trusts(origin)) ports.setUp.lend(origin, allowed, fields.hooks);
  else say(ctx, oneLine(waiting), "warning");
}

function argumentsOf(skill: Skill, typed: string, ctx: ExtensionContext): Arguments {
  // Its scripts lie beside its `.claude`, which in a monorepo is above the working folder.
  const [, top] =
    (skill.origin?.scope === "project" && /^(.*?)[\\/]\.claude[\\/](?:commands|skills)[\\/]/.exec(skill.path)) || [];
  return new Arguments(skill, typed, { project: top ?? ctx.cwd, session: ctx.sessionManager.getSessionId() });
}

async function runInChild({ ports }: Kit, skill: Skill, text: string, ctx: ExtensionContext): Promise<string> {
  const { name, fields, folder } = skill;
  if (!ports.agents) {
    say(ctx, oneLine(`${name} asks for a child agent, but agents are switched off, so it runs here.`), "warning");
    return text;
  }
  const [role, model] = [fields.agent, fields.model].map((value) => (value ? String(value) : undefined));
  const task = `${readPrompt("skills/places-for-child", { folder, cwd: ctx.cwd })}\n\n${text}`;
  const { agent, succeeded, text: answer } = await ports.agents.run({ task, role, model, signal: ctx.signal });
  return `${readPrompt(succeeded ? "skills/forked" : "skills/fork-failed", { name, agent })}\n\n${answer}`;
}
