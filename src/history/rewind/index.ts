import { Type } from "typebox";
import { defineFeature } from "../../kit/feature.ts";
import { errorMessage } from "../../kit/output/text.ts";
import { lazy } from "../../kit/process/lazy.ts";
import { findProgram } from "../../kit/process/processes.ts";
import { say } from "../../kit/ui/say.ts";
import { WorkSpans } from "./spans.ts";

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
    const loadRecorder = lazy(() => import("./recorder.ts").then(({ Recorder }) => new Recorder(pi, kit, settings)));
    const spans = new WorkSpans(kit.lifetime, async (moment, ctx) => (await loadRecorder()).record(moment, ctx));

    kit.onCall("allowed", (call) => spans.begin(call));
    kit.onResult("allowed", (call) => spans.end(call));
    pi.on("message_start", ({ message }) => (message.role === "user" ? spans.nextPrompt() : undefined));
    pi.on("agent_settled", () => spans.settle());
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
