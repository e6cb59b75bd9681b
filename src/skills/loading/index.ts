import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { defineFeature } from "../../kit/feature.ts";
import { textResult } from "../../kit/output/output.ts";
import { textOf } from "../../kit/output/text.ts";
import type { MadeSkill } from "../../kit/ports/skills.ts";
import { lazy } from "../../kit/process/lazy.ts";
import { say } from "../../kit/ui/say.ts";
import { completeSkills } from "./completion.ts";
import type { Others } from "./others.ts";
import { piSkillFolders } from "./places.ts";
import { skillSignature } from "./signature.ts";

export const skills = defineFeature({
  id: "skills",
  summary: "/skill: anywhere, skill paths, globs and a library of procedures; /skills",
  defaults: { library: true, trustedFolders: [] },
  schema: () => ({
    library: Type.Boolean({ description: "Offer the rig's own skills." }),
    trustedFolders: Type.Array(Type.String(), {
      description: "More folders whose skills may run shell placeholders, through the guard.",
    }),
  }),
  safeInProject: { library: true },
  setup(pi, kit, settings) {
    const isOwnOffered = !process.argv.some((arg) => arg === "--no-skills" || arg === "-ns");
    const made: MadeSkill[] = [];
    let others: Others | undefined;
    const load = lazy(() =>
      import("./loader.ts").then(({ Loader }) => new Loader({ pi, kit, settings, made, isOwnOffered })),
    );
    const followBranch = async (_event: unknown, ctx: ExtensionContext): Promise<void> => {
      process.env.PI_WORKSPACE = ctx.cwd;
      delete process.env.PI_SKILL_DIR;
      if (ctx.sessionManager.getBranch().some(({ type }) => type === "message")) (await load()).followBranch(ctx);
    };

    pi.on("session_start", async (event, ctx) => {
      if (ctx.mode === "tui") ctx.ui.addAutocompleteProvider((base) => completeSkills(base, load));
      const piFolders = piSkillFolders(ctx);
      const foreign = (["skills", "commands"] as const).flatMap((kind) => kit.ports.setUp?.folders(kind) ?? []);
      if (piFolders.length + foreign.length > 0) {
        const loader = await load();
        others = new (await import("./others.ts")).Others(loader.host, loader.catalogue, piFolders, ctx);
        loader.others = others;
      }
      await followBranch(event, ctx);
    });
    pi.on("before_agent_start", ({ systemPromptOptions }) => others?.addToPrompt(systemPromptOptions));
    pi.on("session_tree", followBranch);
    // Not `input`: here a queued prompt is about to join the context, and templates are expanded.
    pi.on("message_end", async ({ message }, ctx) => {
      if (message.role !== "user") return undefined;
      const text = textOf(message.content);
      if (others?.commands.opening(text))
        return (await import("./mentions.ts")).expandCommand(await load(), message, ctx);
      if (!/\/skill:|^<skill /.test(text)) return undefined;
      return (await import("./mentions.ts")).expandMentions(await load(), message, ctx);
    });
    kit.onCall("rewrite", async (call) => {
      if (call.origin !== "tool" || !call.effects.some(({ kind }) => kind === "run")) return undefined;
      return (await import("./paths.ts")).prepareCommand(await load(), call);
    });
    kit.onResult("rewrite", async (call, { isError }) => {
      if (call.tool !== "read" || !isError) return undefined;
      return (await import("./paths.ts")).readFromSkill(await load(), call);
    });
    kit.onResult("allowed", async (call, result) =>
      (await import("./results.ts")).addSkills(await load(), call, result),
    );
    pi.on("session_compact", async (_event, ctx) => (await import("./compaction.ts")).restoreSkills(await load(), ctx));

    kit.addTool({
      name: "skill",
      label: "Skill",
      description: "Load a skill by name, or find one by a few words. With neither, list them all.",
      signature: skillSignature(isOwnOffered && settings.library),
      isListedFirst: true,
      parameters: Type.Unsafe<{ name?: string; query?: string; args?: string }>({
        type: "object",
        properties: { name: { type: "string" }, query: { type: "string" }, args: { type: "string" } },
      }),
      effects: () => [],
      describeCall: ({ name, query }) => name ?? query ?? "",
      execute: async (_id, args, _signal, _onUpdate, ctx) =>
        textResult(await (await import("./listing.ts")).runSkillTool(await load(), args, ctx)),
    });
    kit.addCommand("skills", {
      description: "List or search the skills; * marks those in context",
      run: async (args, ctx) => say(ctx, (await import("./listing.ts")).listForUser(await load(), args, ctx)),
    });
    kit.ports.skills = {
      load: async (names, ctx) => (await load()).loadByName(names, ctx),
      textOf: async (name) => kit.lifetime.ctx && (await load()).textOf(name, kit.lifetime.ctx),
      otherFiles: () => others?.found.listings.map(({ path }) => path) ?? [],
      isCommand: (name) => others?.commands.opening(`/${name}`) !== undefined,
      offer: (skill) => isOwnOffered && made.push(skill) > 0,
    };
    kit.checks.push({ id: "skills", run: async () => (await import("./check.ts")).checkSkills(await load()) });
  },
});
