// A command line read by its text alone, with no look at the disk.
import { homedir } from "node:os";
import { NO_FILES } from "../disk.ts";
import { atOnce } from "../slices.ts";
import { parseCommand } from "./analyse.ts";
import type { ParsedCommand, Step } from "./types.ts";

/** Stands for the folder that the line starts in. */
const START = "/start";
const BETWEEN_NAMES = /[\s"'`;|&<>()=]+/;

/** Several features read each command, one after another. */
let latest: { command: string; parsed: ParsedCommand | undefined } | undefined;
let latestNames: { command: string; names: string[] } | undefined;

/** Undefined for a line that is too long or too deeply nested. */
export function parseCommandText(command: string): ParsedCommand | undefined {
  if (latest?.command !== command) {
    const nowhere = { cwd: START, home: homedir(), env: {}, files: NO_FILES };
    latest = { command, parsed: atOnce(parseCommand(command, nowhere)) };
  }
  return latest.parsed;
}

/** Whether a step of {@link parseCommandText} surely runs in the folder that the line started in. */
export function runsInStartFolder({ folders }: Step): boolean {
  return folders?.every((folder) => folder === START) ?? false;
}

/**
 * Whatever in a command may be a file's name: its words as the shell gives them, and the pieces of its text, which
 * cover a name inside a script such as `python -c "open('.env')"`.
 */
export function namesInCommand(command: string): readonly string[] {
  if (latestNames?.command !== command) latestNames = { command, names: findNames(command) };
  return latestNames.names;
}

function findNames(command: string): string[] {
  const pieces = command.split(BETWEEN_NAMES).filter(mayBeName);
  // Without a quote, an escape or an expansion, the words are the pieces.
  const steps = /["'\\${]/.test(command) ? (parseCommandText(command)?.steps ?? []) : [];
  const words = steps.flatMap((step) => [...step.words, ...step.accesses].map(({ text }) => text));
  return [...new Set([...pieces, ...words.filter(mayBeName)])];
}

function mayBeName(text: string): boolean {
  return /[./_]/.test(text) && !text.includes("\n");
}
