// Starts the command of a process, and reports to its entry.
import type { Socket } from "node:net";
import { errorMessage } from "../../kit/output/text.ts";
import type { ShellLaunch } from "../../kit/ports/guard.ts";
import type { Mask } from "../../kit/ports/masking.ts";
import { readPipes } from "../../kit/process/pipes.ts";
import { killGroup, spawnTree } from "../../kit/process/processes.ts";
import type { Controls, ManagedProcess } from "./managed.ts";

const EXAMINED_LINES = 100;

export function spawnProcess(managed: ManagedProcess, launch: ShellLaunch, mask: Mask | undefined): Controls {
  const tree = spawnTree(launch.file, launch.args, { cwd: managed.spec.cwd, env: launch.env });
  const { child } = tree;
  const note = (text: string): void => managed.note(mask?.text(text) ?? text);
  const finish = async (exitCode: number | null): Promise<void> => {
    const lines = managed.log.tail(EXAMINED_LINES).map(({ text }) => text);
    const review = await launch.run?.finish({ output: lines.join("\n"), exitCode });
    for (const text of review?.notes ?? []) note(text);
  };

  const stopReading = readPipes(child, mask, (...output) => managed.print(...output));
  launch.run?.onNote(note);
  child.stdin?.on("error", () => {});
  // A server must not keep `pi -p` alive.
  for (const handle of [child, ...(child.stdio as (Socket | null)[])]) handle?.unref();
  child.on("error", (error) => managed.end(`failed to start: ${errorMessage(error)}`));
  // After `server &`, the shell succeeds and the server goes on. After a failure, nothing should.
  child.on("exit", (code) => code !== 0 && tree.kill());
  child.on("close", async (code, signal) => {
    stopReading();
    await finish(managed.stoppedBy ? null : code);
    managed.end(code === null ? `killed by ${signal}` : `exited ${code}`);
  });

  return {
    pid: child.pid,
    stdin: child.stdin,
    kill: (signal) => (signal === "SIGKILL" ? tree.kill() : killGroup(child, signal)),
    closePipes() {
      for (const pipe of child.stdio) pipe?.destroy();
    },
  };
}
