// One project through real Pi in the default sandbox, with the compiler's answer beside each of ours.
import { mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { Home } from "../../test/harness/home.ts";
import { RpcPi, type ToolOutcome } from "../../test/harness/rpc.ts";
import type { Project } from "./project.ts";

export interface Answer {
  step: string;
  verdict: "right" | "doubtful" | "wrong";
  text: string;
}

/** Outside temp, which the sandbox lets every command write. */
const PARENT = join(homedir(), ".cache", "pi-rig", "servers");
const MAX_TRIES = 3;
const DOUBT = /^(Not checked|Doubtful): /m;

export async function compare(project: Project, path: string): Promise<Answer[]> {
  mkdirSync(PARENT, { recursive: true });
  const env = {
    PATH: path,
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), ".rustup"),
    CARGO_NET_OFFLINE: "true",
    GOPROXY: "off",
  };
  const home = await Home.create({ parent: PARENT, files: project.files, env });
  try {
    await mustRun(home, `git init -q && ${project.prepare ?? "true"}`);
    return await play(project, home, await RpcPi.start(home));
  } finally {
    await home.dispose();
  }
}

async function mustRun(home: Home, line: string): Promise<void> {
  const { code, stdout, stderr } = await home.exec("sh", ["-c", line]);
  if (code !== 0) throw new Error(`${line} failed: ${stdout}${stderr}`);
}

/** As a model would, it asks again when it is told to. */
async function ask(pi: RpcPi, tool: string, args: object): Promise<ToolOutcome> {
  for (let tries = 1; ; tries++) {
    const outcome = await pi.useTool(tool, args);
    if (tries === MAX_TRIES || !outcome.text.includes("Try again")) return outcome;
  }
}

async function play(project: Project, home: Home, pi: RpcPi): Promise<Answer[]> {
  const { server, checked, change, symbol } = project;
  const answers: Answer[] = [];
  const record = (step: string, isRight: boolean, isDoubted: boolean, text: string): void => {
    const otherwise = isDoubted ? "doubtful" : "wrong";
    answers.push({ step, verdict: isRight ? "right" : otherwise, text });
  };
  const check = async (step: string, isBroken: boolean): Promise<void> => {
    const { text } = await ask(pi, "lsp_diagnostics", { paths: [checked], server });
    // After our answer, so that what the compiler writes cannot help it.
    const compiled = await home.exec("sh", ["-c", project.compiler]);
    if ((compiled.code !== 0) !== isBroken)
      throw new Error(`${project.compiler} exits ${compiled.code} when ${step}: ${compiled.stdout}${compiled.stderr}`);
    const hasError = text.split("\n").some((line) => line.startsWith(`${checked}:`) && line.includes(" error: "));
    record(step, isBroken ? hasError : !hasError && !DOUBT.test(text), DOUBT.test(text), text);
  };
  const write = async (text: string): Promise<void> => {
    home.write(change.path, text);
    if (project.rebuild) await mustRun(home, project.rebuild);
  };

  const original = home.read(change.path);
  await check("clean", false);
  await write(original.replace(change.from, change.to));
  await check("broken", true);
  await pi.command("/lsp stop");
  await check("broken, from cold", true);
  await write(original);
  await check("mended", false);
  if (symbol) {
    await pi.command("/lsp stop");
    for (const action of ["references", "rename"]) {
      const { text, isError } = await ask(pi, "lsp_navigate", {
        action,
        path: change.path,
        symbol,
        newName: "Again",
        server,
      });
      const body = text.split("\n\n").slice(1).join("\n");
      record(action, body.includes(checked), isError || DOUBT.test(text), text);
    }
  }
  for (const title of new Set(pi.dialogs.map(({ title }) => title))) console.log(`\n${server} was refused: ${title}`);
  await pi.quit();
  return answers;
}
