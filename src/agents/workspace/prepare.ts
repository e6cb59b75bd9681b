// Readies a workspace for the project's tests: the dependencies, then the user's set-up command.
import { clip, errorMessage, plainText } from "../../kit/output/text.ts";
import { runGuarded } from "../../kit/owners/run-guarded.ts";
import { Queue } from "../../kit/process/queue.ts";
import type { ParentSession } from "../host.ts";
import type { Agent, Workspace } from "../ledger.ts";
import { supplyDependencies } from "./dependencies.ts";
import { readNotes, updateNotes } from "./notes.ts";

const SETUP_BOUNDS = { timeoutMs: 600_000 };
const SHOWN_LINES = 20;

/** One at a time, so that the files that children share are copied once. */
const copies = new Queue();

/** Throws if the set-up command fails. A child can still work without dependencies, so that is only noted. */
export async function prepareWorkspace(
  host: ParentSession,
  workspace: Workspace,
  agent: Agent,
  signal: AbortSignal,
): Promise<Partial<Workspace>> {
  if (readNotes(workspace).isReady) return {};
  const warning = host.settings.dependencies ? await copyOrExplain(workspace, signal) : "";
  if (host.settings.setup) await runSetup(host, workspace, agent, signal);
  await updateNotes(workspace, { isReady: true });
  return warning === (workspace.warning ?? "") ? {} : { warning };
}

async function copyOrExplain(workspace: Workspace, signal: AbortSignal): Promise<string> {
  try {
    await copies.run(() => (signal.aborted ? undefined : supplyDependencies(workspace, signal)));
    signal.throwIfAborted();
    return "";
  } catch (error) {
    signal.throwIfAborted();
    const why = errorMessage(error).replace(/\.$/, "");
    return `The project's dependencies were not copied to the workspace: ${why}. agents.setup in rig.json can install them.`;
  }
}

async function runSetup(
  { kit, settings }: ParentSession,
  { path }: Workspace,
  agent: Agent,
  signal: AbortSignal,
): Promise<void> {
  // The command is the user's, so the role's limits do not apply. The workspace's do.
  const caller = { cwd: path, child: { name: agent.id, root: path } };
  const failure = (why: string): Error =>
    new Error(`The set-up command (agents.setup in rig.json) failed, so the agent did not start: ${why}`);
  const request = { tool: "task", caller, signal };
  const { code, stdout, stderr } = await runGuarded(kit, settings.setup, request, SETUP_BOUNDS).catch(
    (error: unknown) => {
      throw failure(errorMessage(error));
    },
  );
  if (code === 0) return;
  const lines = plainText(stdout + stderr)
    .trimEnd()
    .split("\n");
  throw failure(`exit code ${code}.\n${clip(lines.slice(-SHOWN_LINES).join("\n"), 2000)}`);
}
