// One request from a helper of git's in the sandbox.
import { once } from "node:events";
import type { Duplex } from "node:stream";
import { killGroup, spawnGroup } from "../../../kit/process/processes.ts";
import type { Asking, Want } from "../asking.ts";
import type { AccessPlan } from "../plan/access-plan.ts";
import type { Stay } from "../sandbox.ts";
import { FRAME, sendAll, write } from "./protocol.ts";

/** The command that a helper belongs to. */
export interface Visitor {
  asking: Asking;
  plan: AccessPlan;
  /** Prepares another program in a sandbox like the command's, but for the protection of these paths. */
  reenter(argv: string[], env: NodeJS.ProcessEnv, released: string[]): Promise<Stay>;
}

export interface Visit extends Visitor {
  client: Duplex;
  frames: AsyncGenerator<{ kind: number; payload: Buffer }>;
}

/** The user and the model have been told already. */
export class Refused extends Error {}

/** Throws unless it is allowed. git waits meanwhile. */
export async function demand({ asking }: Visitor, want: Want): Promise<void> {
  const verdict = await asking.hold(want);
  if (!verdict.allowed) throw new Refused(verdict.reason);
}

/** Runs a program with the helper's input and output. Resolves to its exit code. */
export async function relay(
  { client, frames }: Visit,
  [file = "", ...args]: string[],
  options: { cwd: string; env: NodeJS.ProcessEnv },
): Promise<number> {
  if (client.destroyed) return 1;
  const child = spawnGroup(file, args, options);
  const { stdin, stdout, stderr } = child;
  if (!stdin || !stdout || !stderr) throw new Error(`${file} did not start`);
  stdin.on("error", () => {});
  const feed = async (): Promise<void> => {
    for await (const { kind, payload } of frames) {
      if (kind === FRAME.input) await write(stdin, payload);
      else stdin.end();
    }
  };
  // The frames end when the helper does.
  const stop = (): void => void (child.exitCode === null && killGroup(child, "SIGTERM"));
  void feed().then(stop, stop);
  await Promise.all([once(child, "exit"), sendAll(stdout, FRAME.output, client), sendAll(stderr, FRAME.error, client)]);
  return child.exitCode ?? 1;
}
