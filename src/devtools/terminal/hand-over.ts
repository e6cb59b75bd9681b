import { spawn } from "node:child_process";
import { constants } from "node:os";
import type { ExtensionContext, UserBashEvent, UserBashEventResult } from "@earendil-works/pi-coding-agent";
import type { TUI } from "@earendil-works/pi-tui";
import { errorMessage, plainText } from "../../kit/output/text.ts";
import { needsTerminal } from "./detect.ts";

/** Runs a `!` command on the real terminal if it needs one. Pi gets only the exit code. */
export async function runIfInteractive(
  event: UserBashEvent,
  extraPrograms: readonly string[],
  ctx: ExtensionContext,
): Promise<UserBashEventResult | undefined> {
  const command = event.command.replace(/^i(\s+|$)/, "");
  const wantsAll = ctx.mode === "tui" && /^(1|true|yes)$/i.test(process.env.PI_INTERACTIVE_BASH_ALL ?? "");
  if (command === event.command && !wantsAll && !needsTerminal(command, extraPrograms)) return undefined;
  if (!command) return outcome(1, "Name a command after !i.");
  if (ctx.mode !== "tui")
    return outcome(1, "This command needs a terminal, so it was not run. Use Pi's interactive mode.");

  const tui = await ctx.ui.custom<TUI>((screen, _theme, _keys, done) => {
    done(screen);
    return { render: () => [], invalidate() {} };
  });
  // Ctrl+C and Ctrl+\ now reach every process on the terminal, Pi included.
  const ignore = (): void => {};
  process.on("SIGINT", ignore).on("SIGQUIT", ignore);
  tui.stop();
  try {
    process.stdout.write(`\x1b[2J\x1b[H$ ${plainText(command)}\n`);
    const code = await runOnTerminal(process.env.SHELL || "/bin/bash", command, event.cwd);
    // `stty sane`, because a program that was killed may have left the terminal raw.
    await runOnTerminal(
      "/bin/sh",
      `stty sane; printf '\\nExit code ${code}. Press Enter to return to Pi.'; read -r _`,
      "/",
    );
    return outcome(code, `Ran in the terminal and exited with code ${code}. Its input and output were not recorded.`);
  } catch (error) {
    return outcome(127, `Could not start the shell: ${errorMessage(error)}. Check $SHELL.`);
  } finally {
    process.off("SIGINT", ignore).off("SIGQUIT", ignore);
    tui.start();
    tui.requestRender(true);
  }
}

/** In Pi's own process group: only that one may read the terminal. */
function runOnTerminal(shell: string, command: string, cwd: string): Promise<number> {
  return new Promise((resolve, reject) => {
    spawn(shell, ["-c", command], { cwd, stdio: "inherit" })
      .on("error", reject)
      .on("exit", (code, signal) => resolve(code ?? 128 + (signal ? constants.signals[signal] : 0)));
  });
}

function outcome(exitCode: number, output: string): UserBashEventResult {
  return { result: { output, exitCode, cancelled: false, truncated: false } };
}
