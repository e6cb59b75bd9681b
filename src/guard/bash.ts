// Pi's bash tool, behind the guard and in the sandbox.
import {
  type BashOperations,
  createBashToolDefinition,
  createLocalBashOperations,
  getShellConfig,
} from "@earendil-works/pi-coding-agent";
import { callerOf } from "../kit/caller.ts";
import type { GuardRequest } from "../kit/ports/guard.ts";
import type { Gate } from "./gate.ts";
import { confine, shellPathOf } from "./launch.ts";
import { askerOf } from "./question.ts";
import { runShell } from "./run-shell.ts";
import type { Cause } from "./sandbox/failure.ts";

const TAIL_LENGTH = 8000;

type Execute = ReturnType<typeof createBashToolDefinition>["execute"];

export async function runBash(gate: Gate, ...call: Parameters<Execute>): ReturnType<Execute> {
  const [callId, { command }, signal, , ctx] = call;
  const request = { tool: "bash", callId, caller: callerOf(ctx), signal };
  // An extension may have rewritten the command, or the mode changed, since the call was judged.
  const verdict = await gate.authorize([{ kind: "run", command }], request);
  if (!verdict.allowed) throw new Error(verdict.reason);
  const commandPrefix = gate.host.pi.getSettings().shellCommandPrefix;
  const operations = guardedOperations(gate, command, request);
  return createBashToolDefinition(request.caller.cwd, { commandPrefix, operations }).execute(...call);
}

function guardedOperations(gate: Gate, command: string, request: GuardRequest): BashOperations {
  const shellPath = shellPathOf(gate);
  const outside: BashOperations["exec"] = (script, cwd, options) =>
    // Windows has no process groups, and its shells take a command in other ways.
    process.platform === "win32"
      ? createLocalBashOperations({ shellPath }).exec(script, cwd, options)
      : runShell({ file: getShellConfig(shellPath).shell, args: ["-c", script] }, cwd, options);
  const exec: BashOperations["exec"] = async (script, cwd, options) => {
    const inside = await confine(gate, command, script, { ...request, env: options.env });
    if (!inside) return outside(script, cwd, options);
    const { env, release, connections } = inside.launch;
    let output = "";
    const onData = (data: Buffer): void => {
      output = (output + data.subarray(-TAIL_LENGTH)).slice(-TAIL_LENGTH);
      options.onData(data);
    };
    const note = (text: string): void => options.onData(Buffer.from(`\n[sandbox] ${text}\n`));
    const result = await runShell(inside.launch, cwd, { ...options, env, onData }).finally(release);
    for (const refusal of connections.refusals) note(refusal);
    // git complains after `branch -d` or `switch --track`, and still succeeds.
    if (result.exitCode === 0 && output.includes("could not write config file"))
      note("git's config is read-only here.");
    if (connections.refusals.size > 0 || result.exitCode === 0) return result;

    const { causeOf } = await import("./sandbox/failure.ts");
    const cause = await causeOf({ command, output }, { ...inside, situation: gate.situation(request) });
    if (!cause) return result;
    const next = await offerRetry(gate, command, request, cause);
    note(`The sandbox may be why this failed: ${cause.what}. ${next.note}`);
    if (!next.again) return result;
    return (next.again === "outside" ? outside : exec)(script, cwd, options);
  };
  return { exec };
}

async function offerRetry(
  gate: Gate,
  command: string,
  request: GuardRequest,
  { what, rule }: Cause,
): Promise<{ note: string; again?: "inside" | "outside" }> {
  const { kit, state } = gate.host;
  const { child } = request.caller;
  if (child?.readOnly || child?.writeScope) return { note: "This agent's role or write scope sets that limit." };
  if (state.mode.shell !== "sandbox")
    return { note: `${state.mode.name} mode changes nothing; the user can switch with /perm.` };
  if (state.network === "deny-all" && rule?.startsWith("host:"))
    return { note: "The user can allow the network with /net." };
  const isNew = rule !== undefined && !gate.situation(request).rules.has("allow", rule);
  const grants = [
    { id: "session", label: `Run again, allowing for this session: ${rule}` },
    { id: "project", label: `Run again, allowing always for this project: ${rule}` },
  ];
  const answer = await kit.approvals.ask(
    {
      asker: askerOf(request),
      title: `bash: this failed in the sandbox: ${what}.`,
      body: command,
      bodyKind: "command",
      choices: [
        ...(isNew ? grants : []),
        { id: "outside", label: "Run again without the sandbox, once" },
        { id: "no", label: "No" },
      ],
    },
    request.signal,
  );
  if (answer.status === "no-ui") {
    const way = isNew
      ? `add ${JSON.stringify(rule)} to guard.allow in ${kit.settings.path("user")}`
      : "start Pi with --perm yolo";
    return { note: `There is no UI to ask in. The user can ${way}.` };
  }
  if (answer.status === "dismissed" || answer.choice === "no") return { note: "The user did not lift that limit." };
  if (answer.choice === "outside") return { note: "The user had it run again without the sandbox:", again: "outside" };
  await gate.grant(answer.choice, rule ? [rule] : []);
  return { note: `The user allowed ${rule}, and it ran again:`, again: "inside" };
}
