// Runs `ssh` and the signing programs outside for git, so that keys and agents stay out of the sandbox.
import { randomUUID } from "node:crypto";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Git, splitFields } from "../../../kit/process/git.ts";
import { parseSettings } from "../../../kit/process/git-programs.ts";
import { run, shellQuote } from "../../../kit/process/processes.ts";
import { privateTempDir } from "../../../kit/storage/paths.ts";
import { judgeLoan } from "../../policy/lending.ts";
import { judgeConnection } from "../../policy/network.ts";
import { rootOf } from "../../policy/paths.ts";
import { deny, type Objection, type Situation } from "../../policy/types.ts";
import { trustedPath } from "../environment.ts";
import { topOf } from "../plan/project.ts";
import { FRAME, frame } from "./protocol.ts";
import { parseSshCall, type SshCall } from "./ssh-call.ts";
import { demand, relay, type Visit } from "./visit.ts";

const MAX_SIGNED_BYTES = 10 * 1024 * 1024;
/** The user may have to touch a key or type a phrase. */
const SIGN_LIMIT_MS = 120_000;
/** A command may have written a repository's own setting, so of those only the choice of a key is followed. */
const CHOOSES_KEY = /^ssh( -i [\w./~@+-]+| -o ?IdentitiesOnly=yes| -F \/dev\/null)*$/;

export async function connectBySsh(args: string[], visit: Visit): Promise<number> {
  const call = parseSshCall(args);
  if (!call) throw new Error('ssh runs outside only to fetch or push. Pass outside: "<reason>" for anything else');
  await demand(visit, { what: "it hides your SSH keys", judge: (situation) => judgeSsh(call, situation) });
  const situation = await visit.asking.situation();
  const { GIT_SSH_COMMAND, GIT_SSH } = situation.env;
  const configured = GIT_SSH_COMMAND ?? (await programSetting("core.sshcommand", situation));
  const command = configured ?? shellQuote(GIT_SSH ?? "ssh");
  return relay(visit, ["/bin/sh", "-c", `${command} "$@"`, "ssh", ...call.args], outside(situation));
}

function judgeSsh({ action, host, port, repository }: SshCall, situation: Situation): Objection[] {
  const ruled = judgeConnection(host, port, undefined, situation).filter(
    (objection) => objection.action === "deny" || objection.code === "rule",
  );
  const isReadOnly = situation.caller.child?.readOnly || situation.mode.shell === "read-only-sandbox";
  if (action === "push" && isReadOnly) return [deny("mode", `pushes to ${repository}, but may change nothing`)];
  const doing = `git logs in by SSH with your key, to ${action} ${repository}. The key stays outside the sandbox`;
  return [...ruled, ...judgeLoan("git", `${action} ${repository}`, doing, situation)];
}

export async function sign(format: "ssh" | "openpgp", key: string, visit: Visit): Promise<number> {
  const doing = "git signs with your key. The key stays outside the sandbox";
  await demand(visit, { what: "it hides your signing key", judge: (now) => judgeLoan("git", "sign", doing, now) });
  const situation = await visit.asking.situation();
  if (format === "ssh") return signWithSsh(key, visit, situation);
  const program = await programSetting(String.raw`gpg\.(openpgp\.)?program`, situation);
  return relay(visit, [program ?? "gpg", "--status-fd=2", "-bsau", key], outside(situation));
}

/** By way of a file, as git does it: a password manager's signer reads no input. */
async function signWithSsh(key: string, { client, frames }: Visit, situation: Situation): Promise<number> {
  const program = (await programSetting("gpg.ssh.program", situation)) ?? "ssh-keygen";
  const file = join(privateTempDir("sandbox"), randomUUID());
  try {
    writeFileSync(file, await inputOf(frames), { mode: 0o600 });
    const options = { ...outside(situation), timeoutMs: SIGN_LIMIT_MS };
    const { code, stderr } = await run(program, ["-Y", "sign", "-n", "git", "-f", key, file], options);
    client.write(code === 0 ? frame(FRAME.output, readFileSync(`${file}.sig`)) : frame(FRAME.error, stderr));
    return code ?? 1;
  } finally {
    for (const path of [file, `${file}.sig`]) rmSync(path, { force: true });
  }
}

async function inputOf(frames: Visit["frames"]): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  // Leaving a `for await` would close the connection, on which the answer is still to go.
  for (let next = await frames.next(); !next.done && next.value.kind === FRAME.input; next = await frames.next()) {
    size += next.value.payload.length;
    if (size > MAX_SIGNED_BYTES) throw new Error("what is to be signed is over 10 MB");
    chunks.push(next.value.payload);
  }
  return Buffer.concat(chunks);
}

async function programSetting(keyPattern: string, situation: Situation): Promise<string | undefined> {
  const git = new Git({ cwd: rootOf(situation) });
  const { stdout } = await git.attempt(["config", "-z", "--show-scope", "--get-regexp", `^${keyPattern}$`]);
  const last = parseSettings(splitFields(stdout)).findLast(({ value }) => value !== "");
  if (!last?.isProjects || (last.key === "core.sshcommand" && CHOOSES_KEY.test(last.value))) return last?.value;
  throw new Error(`this repository's own ${last.key} would run outside the sandbox. Pass outside: "<reason>"`);
}

function outside(situation: Situation): { cwd: string; env: NodeJS.ProcessEnv } {
  const env = { ...situation.env, PATH: trustedPath(topOf(situation)), GIT_PROTOCOL: "version=2" };
  return { cwd: situation.places.home, env };
}
