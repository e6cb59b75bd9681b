// Claude Code's Bash and Codex's shell, as calls of bash or proc.
import { shellQuote } from "../../../kit/process/processes.ts";
import { type Draft, type Input, isBlank, isYes, mendTimeout, rename, type Toolbox, take } from "./draft.ts";

const FOLDER_KEYS = ["workdir", "working_directory", "directory", "dir_path"];
/** They tune how Codex runs a command, and not what it does. */
const TUNING_KEYS = ["yield_time_ms", "max_output_tokens", "login", "shell", "prefix_rule"];
const PATCH_COMMAND =
  /^\s*(?:cd\s+([\w./-]+)\s*&&\s*)?apply_?patch\s*<<-?\s*(['"]?)(\w+)\2[ \t]*\n(\*\*\* Begin Patch.*)\n\3\s*$/s;

export function mendBash(draft: Draft, toolbox: Toolbox): void {
  const { args } = draft;
  rename(args, "command", "cmd");
  rename(args, "cwd", ...FOLDER_KEYS);
  mendOutside(args);
  mendTimeout(draft);
  const ignored = TUNING_KEYS.filter((key) => take(args, key) !== undefined);
  if (ignored.length > 0) draft.notes.push(`${ignored.join(", ")} had no effect: it ran in bash, to its end.`);
  if (isWords(args.command)) args.command = commandLine(args.command);

  const isBackground = ["run_in_background", "is_background", "background"].map((key) => take(args, key)).some(isYes);
  if (!isBlank(args.cwd) && typeof args.cwd !== "string") draft.refusal = "The folder to run in must be one path.";
  else if (isBackground) toProc(draft, toolbox);
  else if (!toPatch(draft, toolbox) && toolbox.ownerOf("bash") === "pi") fitPiBash(args);
}

export function mendProc({ args }: Draft): void {
  rename(args, "cwd", ...FOLDER_KEYS);
  rename(args, "name", "bash_id", "shell_id");
  // Claude's filter is a regular expression, and ours names a stream.
  if (args.filter !== "out" && args.filter !== "err") rename(args, "grep", "filter");
  mendOutside(args);
  take(args, "description");
}

function mendOutside(args: Input): void {
  const flags = ["dangerouslyDisableSandbox", "with_escalated_permissions"].map((key) => take(args, key));
  const permissions = take(args, "sandbox_permissions", "required_permissions");
  const reason = take(args, "justification") ?? args.description;
  const isAsked = flags.some(isYes) || (permissions !== undefined && permissions !== "use_default");
  if (!isAsked || !isBlank(args.outside)) return;
  args.outside = (typeof reason === "string" && reason.trim()) || "The agent gave no reason.";
}

function isWords(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((word) => typeof word === "string");
}

function commandLine(words: string[]): string {
  const [program = "", first = "", script] = words;
  if (words.length === 3 && script && /(^|\/)(ba)?sh$/.test(program) && /^-l?c$/.test(first)) return script;
  if (words.length === 2 && program === "apply_patch") return `apply_patch <<'PATCH'\n${first.trim()}\nPATCH`;
  return words.map(shellQuote).join(" ");
}

function toProc(draft: Draft, toolbox: Toolbox): void {
  if (!toolbox.has("proc") || toolbox.ownerOf("proc") !== "rig") {
    draft.refusal = "Running in the background needs the proc tool, which you do not have. Run it in the foreground.";
    return;
  }
  if (take(draft.args, "timeout") !== undefined) {
    draft.notes = ["timeout had no effect: a background command runs until it ends, or until proc stops it."];
  }
  const given = Object.entries(draft.args).filter(([, value]) => !isBlank(value));
  draft.tool = "proc";
  draft.args = { action: "run", ...Object.fromEntries(given) };
  mendProc(draft);
}

/** Codex has a program of that name, so its models also send a patch through the shell. */
function toPatch(draft: Draft, toolbox: Toolbox): boolean {
  const { command, cwd } = draft.args;
  const [, folder, , , patch] = PATCH_COMMAND.exec(String(command)) ?? [];
  if (!patch || !toolbox.has("apply_patch") || toolbox.ownerOf("apply_patch") !== "rig") return false;
  const start = folder?.startsWith("/") ? folder : [cwd, folder].filter(Boolean).join("/");
  draft.tool = "apply_patch";
  draft.args = start ? { patch, cwd: start } : { patch };
  draft.notes = [];
  return true;
}

/** With the guard off, bash is Pi's own, which has no sandbox to leave and takes no folder. */
function fitPiBash(args: Input): void {
  take(args, "outside");
  const cwd = take(args, "cwd");
  if (typeof cwd !== "string" || typeof args.command !== "string") return;
  const folder = /^~(\/|$)/.test(cwd) ? `~/${shellQuote(cwd.slice(2))}` : shellQuote(cwd);
  args.command = `cd -- ${folder} || exit\n${args.command}`;
}
