import { basename } from "node:path";
import { parseCommandText } from "../../kit/process/shell/text.ts";

const names = (list: string): string[] => list.split(" ");

/** They open the terminal themselves, or draw on it. */
const ALWAYS = names(
  "sudo su doas passwd ssh sftp vi vim nvim view nano pico emacs micro hx kak less more man top htop btop watch tig lazygit gitui fzf ranger nnn mc ncdu tmux screen gdb lldb",
);
/** They wait for the keyboard when given nothing to run. */
const REPLS = names("python python3 ipython node deno irb pry lua ghci iex R julia bash sh zsh fish redis-cli mongosh");
/** Their operand is a database, not a script. */
const DATABASE_SHELLS = names("psql mysql mariadb sqlite3");
const LOGIN = /^((npm|pnpm|yarn|docker|podman|cargo) login|(gh|glab|gcloud) auth login|aws configure$)/;

/** Whether a typed command line would hang or fail without the keyboard. */
export function needsTerminal(line: string, extraPrograms: readonly string[] = []): boolean {
  const steps = parseCommandText(line)?.steps ?? [];
  return steps.some(({ words, isFed }) => {
    const [path = "", ...args] = words.map(({ text }) => text);
    const program = basename(path);
    if (extraPrograms.includes(program)) return true;
    if (args.includes("--version") || args.includes("--help")) return false;
    if (ALWAYS.includes(program)) return true;
    if (program === "git") return gitNeedsTerminal(args);
    if (["docker", "podman", "kubectl"].includes(program)) return args.some((arg) => /^-(it|ti)$/.test(arg));
    if (isFed) return false;
    if (program === "read" || LOGIN.test([program, ...args].join(" "))) return true;
    if (program === "sqlite3") return args.filter((arg) => !arg.startsWith("-")).length <= 1;
    if (DATABASE_SHELLS.includes(program))
      return !args.some((arg) => /^(-[cefl]|--(command|execute|file|list))/.test(arg));
    return REPLS.includes(program.replace(/\.\d+$/, "")) && (args.length === 0 || args[0] === "-i");
  });
}

function gitNeedsTerminal(args: string[]): boolean {
  const verb = args.find((arg, at) => !arg.startsWith("-") && !/^-[Cc]$/.test(args[at - 1] ?? "")) ?? "";
  const has = (pattern: RegExp): boolean => args.slice(args.indexOf(verb) + 1).some((arg) => pattern.test(arg));
  if (verb === "mergetool" || verb === "difftool") return true;
  if (verb === "rebase") return has(/^(-i|--interactive|--continue|--edit-todo)$/);
  if (verb === "commit" && !has(/^(-[a-z]*[mFC]|--(message|file|no-edit|fixup|dry-run))/)) return true;
  return /^(add|commit|checkout|restore|reset|stash|clean)$/.test(verb) && has(/^(-p|--patch|-i|--interactive)$/);
}
