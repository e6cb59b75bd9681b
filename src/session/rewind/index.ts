import { Type } from "typebox";
import { defineFeature } from "../../kit/feature.ts";
import type { Kit } from "../../kit/kit.ts";
import { findProgram } from "../../kit/processes.ts";
import { say } from "../../kit/say.ts";
import { errorMessage } from "../../kit/text.ts";
import type { Recorder } from "./recorder.ts";

const READING_TOOLS = ["read", "grep", "find", "ls", "tool_search"];

export const rewind = defineFeature({
  id: "rewind",
  summary: "Snapshots of the files, so that /rewind can go back to an earlier prompt",
  defaults: { maxFiles: 50_000, maxFileMegabytes: 10, maxTotalMegabytes: 500, keepDays: 14 },
  schema: () => ({
    maxFiles: Type.Integer({ minimum: 1, description: "A folder with more files to take in is declined." }),
    maxFileMegabytes: Type.Number({ exclusiveMinimum: 0, description: "A larger file is left out, and left alone." }),
    maxTotalMegabytes: Type.Number({ exclusiveMinimum: 0, description: "The most that one snapshot may add." }),
    keepDays: Type.Number({ exclusiveMinimum: 0, description: "How long snapshots are kept." }),
  }),
  setup(pi, kit, settings) {
    let loading: Promise<Recorder> | undefined;
    const loadRecorder = (): Promise<Recorder> => {
      loading ??= import("./recorder.ts").then(({ Recorder }) => new Recorder(pi, kit, settings));
      return loading;
    };
    /** The snapshot of the prompt in hand, which parallel calls all wait for. */
    let before: Promise<void> | undefined;
    const close = async (): Promise<void> => {
      const ctx = kit.lifetime.ctx;
      if (!before || !ctx) return;
      before = undefined;
      await (await loadRecorder()).record("after", ctx);
    };

    pi.on("tool_call", async ({ toolName, input }, ctx) => {
      const canBeRewound = ctx.hasUI || ctx.sessionManager.getSessionFile() !== undefined;
      if (!before && canBeRewound && mayWrite(kit, toolName, input))
        before = loadRecorder().then((recorder) => recorder.record("before", ctx));
      await before;
    });
    pi.on("message_start", ({ message }) => (message.role === "user" ? close() : undefined));
    pi.on("agent_settled", close);
    pi.on("session_tree", async (event, ctx) => {
      const recorder = await loadRecorder();
      if (recorder.isRewinding || !ctx.hasUI) return;
      await (await import("./command.ts"))
        .offerFiles(recorder, event, ctx)
        .catch((error: unknown) => say(ctx, `The files stay as they are. ${errorMessage(error)}`, "warning"));
    });
    kit.addCommand("rewind", {
      description: "Go back to an earlier prompt, with the files, the conversation or both",
      subcommands: ["undo"],
      run: async (args, ctx) => (await import("./command.ts")).runRewindCommand(await loadRecorder(), args, ctx),
    });
    kit.checks.push({
      id: "rewind",
      run: () =>
        findProgram("git")
          ? { status: "PASS", evidence: "git is on PATH for snapshots" }
          : { status: "WARN", evidence: "git is not on PATH, so /rewind cannot cover files", remedy: "Install git." },
    });
  },
});

function mayWrite({ tools }: Kit, name: string, input: object): boolean {
  const effects = tools.get(name)?.effects(input);
  if (!effects) return !READING_TOOLS.includes(name);
  // A language server's fix names the files that it writes only once it runs.
  return "write" in input || effects.some(({ kind }) => kind !== "read" && kind !== "network");
}
