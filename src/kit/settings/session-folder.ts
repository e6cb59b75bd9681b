// The project decides which features load, but Pi names the session's folder only once they have.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

/** With these, the first session can be another project's. */
const PICKS_SESSION = /^(-r|--resume|--session|--session-id|--session-dir|--fork)(=|$)/;
const PRINT_FOLDER = ["/bin/sh", "-c", "pwd -P"];
const PRINT_FOLDER_ON_WINDOWS = [process.execPath, "-p", "process.cwd()"];
const ASK_MS = 10_000;

/** Where the next session runs, as far as that is known without asking. Pi never changes its own folder. */
let next: string | undefined = process.argv.some((arg) => PICKS_SESSION.test(arg)) ? undefined : process.cwd();

export async function findSessionFolder(pi: ExtensionAPI): Promise<string> {
  if (next !== undefined) return next;
  // Pi starts an extension's programs in the session's folder.
  const [program = "", ...args] = process.platform === "win32" ? PRINT_FOLDER_ON_WINDOWS : PRINT_FOLDER;
  const { code, stdout } = await pi.exec(program, args, { timeout: ASK_MS });
  return code === 0 ? stdout.replace(/\r?\n$/, "") : process.cwd();
}

export function rememberSessionFolder(pi: ExtensionAPI): void {
  pi.on("session_shutdown", ({ reason }, ctx) => {
    next = reason === "new" || reason === "reload" ? ctx.cwd : undefined;
  });
}
