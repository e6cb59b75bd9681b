// How programs spell their flags, as far as near misses need it. A key is a program, or one with its subcommand.

/** The long flags that rules name most, by the short one that means the same. */
const SAME_FLAGS: Record<string, string[]> = {
  "-f": ["--force"],
  "-r": ["-R", "--recursive"],
  "-a": ["--all"],
  "-d": ["--delete"],
  "-g": ["--global"],
  "-i": ["--in-place"],
  "-y": ["--yes"],
  "-X": ["--request"],
};
const FAMILIES = Object.entries(SAME_FLAGS).map(([short, others]) => [short, ...others]);
const KNOWN_FLAGS = FAMILIES.flat();

const SHORTHANDS = new Map<string, Record<string, string[]>>([
  ["git commit", { "-n": ["--no-verify"] }],
  ["git branch", { "-D": ["-d", "-f"], "-M": ["-m", "-f"] }],
]);

/** The letters after which the rest of a word is a value, as in `-XPOST`. */
const VALUED_LETTERS = new Map([
  ["git commit", "mFCctuS"],
  ["git tag", "mFu"],
  ["git merge", "mFsX"],
  ["git stash", "m"],
  ["curl", "XHdoAuTFebcwxmKrE"],
  ["sed", "ief"],
  ["perl", "ieEIM"],
]);

/** Their flags are words after one dash, and not runs of letters. */
const WORD_FLAGS = /^(find|go|terraform|tofu|packer|java|javac|openssl|ffmpeg|xcodebuild|pwsh|powershell)$/;
const SWITCH = /^--(silent|quiet|verbose|no-.*)$/;
const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun)$/;

export interface Dialect {
  program: string;
  /** The program and its first operand. */
  command: string;
}

/** The flags in one word, and the value that is joined to them. */
export function splitFlag(word: string, { program, command }: Dialect): { flags: string[]; value?: string } {
  const [, name = word, value] = /^([^=]+)=(.*)$/s.exec(word) ?? [];
  if (WORD_FLAGS.test(program)) return { flags: [name.replace(/^--/, "-")], value };
  if (word.startsWith("--")) return { flags: [name], value };
  const valued = VALUED_LETTERS.get(command) ?? VALUED_LETTERS.get(program) ?? "";
  const run = /^-([a-z]*)/i.exec(word)?.[1] ?? "";
  const valuedAt = [...run].findIndex((letter) => valued.includes(letter));
  const letters = valuedAt < 0 ? run : run.slice(0, valuedAt + 1);
  const rest = word.slice(letters.length + 1);
  // Such as `-9` or `-auto-approve`.
  if (letters === "" || (valuedAt < 0 && rest.startsWith("-"))) return { flags: [name], value };
  const shorthands = SHORTHANDS.get(command) ?? {};
  const flags = [...letters].flatMap((letter) => shorthands[`-${letter}`] ?? `-${letter}`);
  return { flags, value: rest === "" || rest === "*" ? undefined : rest };
}

/** Programs take the start of a long flag for the whole. `others` are further flags that it could be the start of. */
export function spellingsOfFlag(flag: string, others: readonly string[]): string[] {
  const mayBeShortened = /^--../.test(flag) && !KNOWN_FLAGS.includes(flag);
  const wholes = mayBeShortened ? [...KNOWN_FLAGS, ...others].filter((whole) => whole.startsWith(flag)) : [];
  return [flag, ...wholes].flatMap((one) => FAMILIES.find((family) => family.includes(one)) ?? one);
}

/** Whether the word after this one is surely not its value. */
export function takesNoValue(word: string, { program }: Dialect): boolean {
  return word.includes("=") || SWITCH.test(word) || (PACKAGE_MANAGER.test(program) && /^-[sqgy]$/.test(word));
}
