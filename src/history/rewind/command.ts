import {
  type ExtensionCommandContext,
  type ExtensionContext,
  type SessionTreeEvent,
  sessionEntryToContextMessages,
} from "@earendil-works/pi-coding-agent";
import { clip, errorMessage, oneLine, plainText, plural } from "../../kit/output/text.ts";
import { typedText } from "../../kit/output/typed-text.ts";
import type { Choice } from "../../kit/owners/approvals.ts";
import { pick } from "../../kit/ui/pick.ts";
import { say } from "../../kit/ui/say.ts";
import { checkpointsIn, firstCheckpointFrom, type PlacedCheckpoint } from "./checkpoints.ts";
import { applyFiles, type FilePlan, planFiles } from "./files.ts";
import type { Recorder } from "./recorder.ts";

type RewindTarget = "both" | "files" | "conversation";

interface Destination {
  title: string;
  /** Where the conversation would go; absent if it is there already. */
  entryId?: string;
  checkpoint?: PlacedCheckpoint;
  /** The prompt that is taken back, as it was typed. */
  typed?: string;
}

const LABELS: Record<RewindTarget, string> = {
  both: "Files and conversation",
  files: "Files only",
  conversation: "Conversation only",
};
const UNCHANGED = "No file has changed since, leaving aside ignored and large ones";
const USAGE = "Use /rewind [prompts back] [files|conversation|both] [--yes], or /rewind undo.";

export async function runRewindCommand(recorder: Recorder, args: string, ctx: ExtensionCommandContext): Promise<void> {
  const words = args.toLowerCase().split(/\s+/).filter(Boolean);
  if (!words.every((word) => /^([1-9]\d*|undo|files|conversation|both|--yes)$/.test(word))) throw new Error(USAGE);
  if (!ctx.isIdle()) throw new Error("The agent is working. Stop it with Escape, then rewind.");
  const working = recorder.kit.ports.agents?.list().filter(({ state }) => state === "running" || state === "queued");
  if (working?.length) throw new Error("Child agents are working. Wait for them, or use /agents stop all.");

  const back = words.find((word) => /^\d/.test(word));
  const destination = words.includes("undo") ? lastRewind(ctx) : await earlierPrompt(back, ctx);
  if (!destination) return;
  const scope = words.find((word): word is RewindTarget => word in LABELS);
  const outcome = await rewind(recorder, destination, { scope, isConfirmed: words.includes("--yes") }, ctx);
  const { entryId, typed } = destination;
  if (outcome?.movesConversation && entryId) {
    const hasDraft = ctx.ui.getEditorText().trim() !== "";
    recorder.isRewinding = true;
    const { cancelled } = await ctx.navigateTree(entryId).finally(() => {
      recorder.isRewinding = false;
    });
    // Pi resumes at the last entry in the file, so the move needs one.
    if (!cancelled) recorder.note({ moment: "after" });
    // Pi has filled the editor with what the model was sent.
    if (!cancelled && !hasDraft && typed && ctx.mode === "tui") ctx.ui.setEditorText(typed);
    outcome.report += cancelled ? " An extension kept the conversation where it was." : " Moved the conversation.";
  }
  if (outcome) say(ctx, plainText(`${outcome.report} /rewind undo takes this back.`.trim()));
}

/** After /tree has moved the conversation, offers the files of that point. */
export async function offerFiles(recorder: Recorder, event: SessionTreeEvent, ctx: ExtensionContext): Promise<void> {
  const { sessionManager } = ctx;
  const leaf = event.summaryEntry ? event.summaryEntry.parentId : event.newLeafId;
  const checkpoint =
    firstCheckpointFrom(sessionManager.getEntries(), leaf) ??
    checkpointsIn(sessionManager.getBranch()).findLast(({ snapshot }) => snapshot);
  if (!checkpoint?.snapshot) return;
  const plan = await planFiles(recorder, checkpoint, ctx);
  if (plan.changes.length === 0) return;
  const choices = [{ id: "no", label: "Leave the files as they are" }, ...choicesFor(["files"], plan)];
  const answer = await ask(recorder, "Bring the files back to this point too?", plan.preview, choices);
  if (!answer) return;
  const report = await applyFiles(recorder, plan, { keepYours: answer.keepYours, movesConversation: false });
  // Pi redraws the transcript after this handler.
  recorder.kit.lifetime.after(0, () => say(ctx, plainText(`${report} /rewind undo takes this back.`)));
}

async function rewind(
  recorder: Recorder,
  { title, entryId, checkpoint }: Destination,
  { scope, isConfirmed }: { scope?: RewindTarget; isConfirmed: boolean },
  ctx: ExtensionContext,
): Promise<{ report: string; movesConversation: boolean } | undefined> {
  let preview = scope === "conversation" ? "" : `${UNCHANGED}.`;
  let plan: FilePlan | undefined;
  try {
    if (checkpoint && scope !== "conversation") plan = await planFiles(recorder, checkpoint, ctx);
  } catch (error) {
    preview = `The files cannot go back. ${errorMessage(error)}`;
    if (scope || isConfirmed || !entryId) throw new Error(preview);
  }
  if (plan?.changes.length) preview = plan.preview;
  else plan = undefined;
  const possible: RewindTarget[] = !entryId ? ["files"] : plan ? ["both", "files", "conversation"] : ["conversation"];
  const scopes = possible.filter(
    (one) => (plan || one !== "files") && (!scope || one === scope || (scope === "both" && one === possible[0])),
  );
  const [first] = scopes;
  if (!first) throw new Error(`There is nothing to rewind. ${UNCHANGED}.`);
  if (!isConfirmed && !ctx.hasUI) return void say(ctx, plainText(`${title}\n${preview}\nAdd --yes to do it.`));

  const choices = [...choicesFor(scopes, plan), { id: "no", label: "Cancel" }];
  const answer = isConfirmed ? { scope: first, keepYours: true } : await ask(recorder, title, preview, choices);
  if (!answer) return undefined;
  const movesConversation = answer.scope !== "files";
  if (plan && answer.scope !== "conversation")
    return { report: await applyFiles(recorder, plan, { ...answer, movesConversation }), movesConversation };
  recorder.note({ moment: "rewind", movesConversation });
  return { report: "", movesConversation };
}

function choicesFor(scopes: RewindTarget[], plan: FilePlan | undefined): Choice[] {
  return scopes.flatMap((scope) => {
    if (scope === "conversation" || !plan?.yours.size) return [{ id: scope, label: LABELS[scope] }];
    return [
      { id: `${scope} keep`, label: `${LABELS[scope]}, keeping the ${plural(plan.yours.size, "file")} that I changed` },
      { id: scope, label: `${LABELS[scope]}, overwriting my changes` },
    ];
  });
}

async function ask(
  { kit }: Recorder,
  title: string,
  body: string,
  choices: Choice[],
): Promise<{ scope: RewindTarget; keepYours: boolean } | undefined> {
  const answer = await kit.approvals.ask({ asker: "Rewind", title, body, bodyKind: "diff", choices });
  if (answer.status !== "answered" || answer.choice === "no") return undefined;
  const [scope, keep] = answer.choice.split(" ");
  return { scope: scope as RewindTarget, keepYours: keep !== undefined };
}

function lastRewind({ sessionManager }: ExtensionContext): Destination {
  const last = checkpointsIn(sessionManager.getEntries()).findLast(({ moment }) => moment === "rewind");
  if (!last) throw new Error("There is no rewind to undo in this session.");
  const entryId = last.movesConversation ? last.id : undefined;
  return { title: "Undo the last rewind?", entryId, checkpoint: last.snapshot ? last : undefined };
}

async function earlierPrompt(back: string | undefined, ctx: ExtensionContext): Promise<Destination | undefined> {
  const prompts = ctx.sessionManager
    .getBranch()
    .flatMap((entry) => {
      const [typed] = sessionEntryToContextMessages(entry).map(typedText);
      return typed === undefined ? [] : [{ id: entry.id, typed, text: clip(oneLine(typed.slice(0, 1000)), 100) }];
    })
    .reverse();
  if (prompts.length === 0) throw new Error("There is no prompt to go back to.");
  const rows = prompts.map(({ text }, at) => `${at + 1}  ${text}`);
  if (!back && !ctx.hasUI) return void say(ctx, [...rows, USAGE].join("\n"));
  const index = back ? Number(back) - 1 : await pick(ctx, "Go back to before which prompt?", rows);
  if (index === undefined) return undefined;
  const prompt = prompts[index];
  if (!prompt) throw new Error(`This conversation has only ${plural(prompts.length, "prompt")}.`);
  const checkpoint = firstCheckpointFrom(ctx.sessionManager.getEntries(), prompt.id);
  return { title: `Go back to before "${prompt.text}"?`, entryId: prompt.id, checkpoint, typed: prompt.typed };
}
