// What goes on after a bash call has returned, as an entry of proc.
import { setTimeout as sleep } from "node:timers/promises";
import type { Adopt, ProcessEntry, ProcessesPort, RunningCommand } from "../kit/ports/processes.ts";
import type { ShellProcess } from "./shell-process.ts";

/** What ends this soon after its shell is not worth an entry. */
const STRAGGLER_MS = 400;
const QUICK_POLL_MS = 40;
const POLL_MS = 1000;

const DROPPED = "A background process runs on until Pi ends. Its further output is dropped; proc would keep it.";
const ESCAPED = "A background process left its process group, so proc cannot stop it. Its further output is dropped.";

/** The call that a shell belongs to. */
export interface Origin extends Pick<RunningCommand, "command" | "cwd" | "owner"> {
  /** Absent while proc is off. */
  processes?: ProcessesPort;
}

/** Makes a shell that is still running a process. */
export function sendToBackground(shell: ShellProcess, origin: Origin, adopt: Adopt): ProcessEntry {
  let wasStopped = false;
  const kill = (signal: NodeJS.Signals): void => {
    wasStopped = true;
    shell.kill(signal);
  };
  const entry = adopt({ ...describe(shell, origin), kill });
  connect(shell, entry);
  const follow = async (): Promise<string> => {
    const exitCode = await shell.exited;
    await shell.drain();
    if (wasStopped && (await outlastsShell(shell))) await waitForEnd(shell);
    const { notes } = await shell.finish({ exitCode: wasStopped ? null : exitCode });
    for (const note of notes) entry.note(note);
    const left = await keepLeftovers(shell, origin);
    if (left) entry.print("err", Buffer.from(`[${left}]\n`));
    return `exited ${exitCode}`;
  };
  void follow().then(
    (state) => entry.end(state),
    () => entry.end("failed to start"),
  );
  return entry;
}

/** For a shell that has ended. Returns what the model is to be told, if anything runs on. */
export async function keepLeftovers(shell: ShellProcess, origin: Origin): Promise<string | undefined> {
  const { processes } = origin;
  if (!processes || !(await outlastsShell(shell))) {
    if (processes) await shell.drain();
    shell.dropOutput();
    if (!shell.isOutputOpen) return undefined;
    return processes ? ESCAPED : DROPPED;
  }
  const stopped = Promise.withResolvers<void>();
  const kill = (signal: NodeJS.Signals): void => {
    shell.killRemains(signal);
    stopped.resolve();
  };
  const entry = await processes.adopt({ ...describe(shell, origin), isLeftover: true, kill });
  connect(shell, entry);
  void waitForEnd(shell, stopped.promise).then(async () => {
    await shell.drain();
    shell.dropOutput();
    entry.end("ended");
  });
  return `What this left running is now the process ${entry.name}. proc has its further output, and can stop it.`;
}

function describe({ launch, pid, startedAt }: ShellProcess, origin: Origin): Omit<RunningCommand, "kill"> {
  const { command, cwd, owner } = origin;
  return { command, cwd, owner, launch, pid, startedAt };
}

function connect(shell: ShellProcess, entry: ProcessEntry): void {
  shell.print = (...output) => entry.print(...output);
  shell.launch.run?.onNote((note) => entry.note(note));
  shell.unref();
}

async function outlastsShell(shell: ShellProcess): Promise<boolean> {
  for (let waited = 0; shell.hasRemains(); waited += QUICK_POLL_MS) {
    if (waited >= STRAGGLER_MS) return true;
    await sleep(QUICK_POLL_MS);
  }
  return false;
}

/** They are not Pi's children, so no event tells of their end. It looks more often once someone waits for that. */
function waitForEnd(shell: ShellProcess, awaited = Promise.resolve()): Promise<void> {
  return new Promise((resolve) => {
    let timer: NodeJS.Timeout | undefined;
    const lookEvery = (milliseconds: number): void => {
      clearInterval(timer);
      timer = setInterval(look, milliseconds).unref();
    };
    const look = (): void => {
      if (shell.hasRemains()) return;
      clearInterval(timer);
      resolve();
    };
    lookEvery(POLL_MS);
    void awaited.then(() => lookEvery(QUICK_POLL_MS));
  });
}
