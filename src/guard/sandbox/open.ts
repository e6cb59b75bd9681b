// The sandbox of this Pi process. It starts on first use and outlives `/new`.
import { errorMessage } from "../../kit/output/text.ts";
import { type Backend, MissingProgram } from "./backend.ts";
import { Sandbox } from "./sandbox.ts";
import { putOnTrial } from "./trial.ts";

const SILENCE = 'Set "guard": { "sandbox": false } in rig.json to drop this notice.';
const ALLOW_NAMESPACES =
  "Allow unprivileged user namespaces (on Ubuntu: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0; in a container: its security profile), then restart Pi.";

export interface Unavailable {
  why: string;
  remedy: string;
}

let current: Promise<Sandbox | Unavailable> | undefined;

/** The result of one real trial. A sandbox that has died is started again. */
export async function openSandbox(project: string): Promise<Sandbox | Unavailable> {
  current ??= start(project);
  const known = current;
  const sandbox = await known;
  if ("why" in sandbox || sandbox.backend.isAlive) return sandbox;
  if (current === known) current = start(project);
  return current;
}

async function start(project: string): Promise<Sandbox | Unavailable> {
  const { platform, env } = process;
  if (platform !== "linux" && platform !== "darwin") return { why: "it needs Linux or macOS", remedy: SILENCE };
  const usesRuntime = platform === "darwin" || env.PI_RIG_SANDBOX === "runtime";
  let backend: Backend | undefined;
  try {
    backend = usesRuntime
      ? await (await import("./runtime/backend.ts")).Runtime.start()
      : await (await import("./bubblewrap/backend.ts")).Bubblewrap.start(project);
    await putOnTrial(backend);
    return new Sandbox(backend);
  } catch (error) {
    backend?.stop();
    const usual = usesRuntime ? `Start Pi outside any other sandbox. ${SILENCE}` : ALLOW_NAMESPACES;
    return { why: errorMessage(error), remedy: error instanceof MissingProgram ? error.remedy : usual };
  }
}
