// Runs in the sandbox, in place of git and of the programs that git logs in and signs with.
import { once } from "node:events";
import { createReadStream, createWriteStream, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { attempt } from "../../../kit/process/disk.ts";
import { callPi } from "./inside/call.ts";
import { runCarefully } from "./inside/careful-git.ts";
import { RealGit, runProgram } from "./inside/real-git.ts";

const [role, ...given] = process.argv.slice(2);

/** git asks for `-Y sign -n git -f KEY [-U] FILE`, and reads `FILE.sig`. */
async function signWithSsh(args: string[]): Promise<number> {
  const key = resolve(args[args.indexOf("-f") + 1] ?? "");
  const file = args.at(-1) ?? "";
  const hasKey = attempt(() => readFileSync(key, "utf8"))?.includes("PRIVATE KEY");
  if (args[1] !== "sign" || hasKey) return runProgram("ssh-keygen", args);
  const output = createWriteStream(`${file}.sig`);
  const code = await callPi({ action: "sign", format: "ssh", key }, { input: createReadStream(file), output });
  await once(output.end(), "close");
  return code;
}

/** git asks for `--status-fd=2 -bsau KEY`. A command with a key ring of its own needs no help. */
function signWithGpg(args: string[]): Promise<number> {
  const [, action, key = ""] = args;
  const hasRing = process.env.GNUPGHOME && attempt(() => readFileSync(`${process.env.GNUPGHOME}/pubring.kbx`));
  if (action !== "-bsau" || hasRing) return runProgram("gpg", args);
  return callPi({ action: "sign", format: "openpgp", key }, { input: process.stdin });
}

function play(): Promise<number> {
  if (role === "ssh") return callPi({ action: "ssh", args: given }, { input: process.stdin });
  if (role === "ssh-keygen") return signWithSsh(given);
  if (role === "gpg") return signWithGpg(given);
  const [program = "", ...args] = given;
  return runCarefully(new RealGit(program, args));
}

process.env.NODE_OPTIONS = process.env.PI_RIG_NODE_OPTIONS ?? "";
process.env.NODE_USE_ENV_PROXY = "1";
try {
  process.exit(await play());
} catch (error) {
  console.error(`pi-rig sandbox: ${role} failed: ${error instanceof Error ? error.message : error}.`);
  process.exit(1);
}
