import { existsSync } from "node:fs";
import { join } from "node:path";
import { CONFIG_DIR_NAME, type ExtensionContext } from "@earendil-works/pi-coding-agent";
import { errorMessage, oneLine, plainText } from "../../kit/output/text.ts";
import type { Finding } from "../../kit/owners/checks.ts";
import { splitWord } from "../../kit/owners/commands.ts";
import type { Kit } from "../../kit/owners/kit.ts";
import { findProgram, run } from "../../kit/process/processes.ts";
import { parseJsonObject, readUserFile } from "../../kit/settings/jsonc.ts";
import { resolvePath } from "../../kit/storage/resolve-path.ts";
import { say } from "../../kit/ui/say.ts";
import { GRACE_MS, type ManagedProcess } from "../proc/managed.ts";
import { startProcess } from "../proc/manager.ts";
import { formatLines, processRows, TAIL_LINES } from "../proc/report.ts";
import { processTable } from "../proc/table.ts";
import { waitFor } from "../proc/waiting.ts";

const NAME = "flutter";
const INSTALL = "Install it from https://docs.flutter.dev/install and put it on PATH.";
const RELOAD_RESULT = "^(Reloaded \\d|Restarted application|Try again after|Hot re\\w+ (was rejected|failed))";

export async function runFlutterCommand(kit: Kit, workdir: string, args: string, ctx: ExtensionContext): Promise<void> {
  const [word, device] = splitWord(args);
  const folder = (): string => resolvePath(workdir || savedWorkdir(ctx.cwd), ctx.cwd);
  const actions: Record<string, () => string | Promise<string>> = {
    run: () => start(kit, folder(), device),
    reload: () => press("r", kit.lifetime.signal),
    restart: () => press("R", kit.lifetime.signal),
    stop,
    status,
    env: async () => {
      const version = await firstVersionLine(kit.lifetime.signal);
      return [
        `Project: ${ctx.cwd}`,
        `App: ${folder()}`,
        `Program: ${program()}`,
        version,
        `PATH: ${process.env.PATH}`,
      ].join("\n");
    },
    doctor: async () => {
      const { stdout, stderr } = await run(program(), ["doctor", "-v"], {
        timeoutMs: 180_000,
        signal: kit.lifetime.signal,
      });
      return stdout + stderr;
    },
  };
  const action = Object.entries(actions).find(([name]) => name === (word || "status"))?.[1];
  if (!action) throw new Error(`/flutter has no "${word}". Use ${Object.keys(actions).join(", ")}.`);
  say(ctx, plainText(await action()));
}

export async function checkFlutter(signal: AbortSignal): Promise<Finding> {
  if (!findProgram(NAME)) return { status: "SKIP", evidence: "flutter is not on PATH", remedy: INSTALL };
  return { status: "PASS", evidence: await firstVersionLine(signal) };
}

// The user typed this, so like a `!` command it runs outside the sandbox, where devices can be reached.
async function start(kit: Kit, cwd: string, device: string): Promise<string> {
  const args = ["run", "--debug", ...(device ? ["-d", device] : [])];
  const launch = { file: program(), args, env: process.env, sandboxed: false };
  if (!existsSync(join(cwd, "pubspec.yaml")))
    throw new Error(`${cwd} has no pubspec.yaml. Set flutter.workdir in .pi/rig.json to the app's folder.`);
  const mask = await kit.ports.masking?.open();
  const app = startProcess(kit, { name: NAME, command: [NAME, ...args].join(" "), cwd, launch, quiet: true }, mask);
  return `Started ${app.spec.command} (pid ${app.pid}). /proc shows its output.`;
}

async function press(key: "r" | "R", signal: AbortSignal): Promise<string> {
  const app = runningApp();
  const from = app.log.end;
  app.write(key);
  const outcome = await waitFor(app, { seconds: 30, until: RELOAD_RESULT, from }, signal);
  const printed = app.log.tail(Math.min(TAIL_LINES, app.log.end - from)).map(({ text }) => text);
  const unconfirmed = outcome.startsWith("matched") ? [] : ["Flutter did not confirm it. /flutter status shows more."];
  return [...printed.filter(Boolean), ...unconfirmed].join("\n");
}

async function stop(): Promise<string> {
  const app = runningApp();
  app.stoppedBy = "user";
  app.write("q");
  if (!(await app.endsWithin(GRACE_MS))) await app.stop("user");
  return `Flutter ${app.state}.`;
}

function status(): string {
  const app = processTable.get(NAME);
  if (!app) return "Flutter is not running. Start it with /flutter run [device].";
  return [...processRows([app], "user"), formatLines(app.log.tail(TAIL_LINES))].join("\n");
}

function runningApp(): ManagedProcess {
  const app = processTable.get(NAME);
  if (!app?.isRunning) throw new Error("Flutter is not running. Start it with /flutter run [device].");
  return app;
}

function program(): string {
  const path = findProgram(NAME);
  if (!path) throw new Error(`The flutter program was not found. ${INSTALL}`);
  return path;
}

async function firstVersionLine(signal: AbortSignal): Promise<string> {
  const { code, stdout, stderr } = await run(program(), ["--version"], { timeoutMs: 60_000, signal });
  if (code !== 0) throw new Error(`flutter --version failed: ${oneLine(stderr)}. Run flutter doctor.`);
  return oneLine(stdout.split("\n")[0] ?? "");
}

/** Where pi-x keeps the app's folder. */
function savedWorkdir(cwd: string): string {
  const path = join(cwd, CONFIG_DIR_NAME, "memory", "flutter", "config.json");
  try {
    return String(parseJsonObject(readUserFile(path) ?? "").workdir ?? ".");
  } catch (error) {
    throw new Error(`Cannot read ${path}: ${errorMessage(error)}. Fix or remove it.`);
  }
}
