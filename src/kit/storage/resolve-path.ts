// Which file a path means, as a model or a user writes it.
import { lstatSync } from "node:fs";
import { homedir } from "node:os";
import { posix, win32 } from "node:path";
import { fileURLToPath } from "node:url";

/** What the meaning of a path depends on. */
export interface PathSystem {
  isWindows: boolean;
  home(): string;
  /** Whether anything is there, be it a dangling link. */
  has(path: string): boolean;
}

export const thisSystem: PathSystem = {
  isWindows: process.platform === "win32",
  home: homedir,
  has(path) {
    try {
      lstatSync(path);
      return true;
    } catch (error) {
      // Any other failure is about this very path, and whoever opens it will report that.
      return (error as NodeJS.ErrnoException).code !== "ENOENT";
    }
  },
};

const STARTS_AT_HOME = /^~($|\/)/;
const UNUSUAL_SPACES = /[\u00A0\u2000-\u200A\u202F\u205F\u3000]/g;
/** `/c/Users` in Git Bash, `/cygdrive/c/Users` in Cygwin and `/mnt/c/Users` in WSL. */
const SHELL_DRIVE = /^\/(?:mnt\/|cygdrive\/)?([a-z])(?:\/([^\\]*))?$/i;

/**
 * The absolute path for the rig's own tools, commands and settings: as written if that exists, else the first other
 * spelling that does, else as written.
 */
export function resolvePath(written: string, cwd: string, system: PathSystem = thisSystem): string {
  const spellings = spellingsOf(written);
  // `@notes.md` is how a prompt names a file, but `@types/a.ts` may lie in a real folder.
  const [firstName = ""] = written.split(/[\\/]/, 1);
  const isMention = written.startsWith("@") && !system.has(placePath(firstName, cwd, system));
  if (isMention) spellings.push(...spellingsOf(written.slice(1)));
  return firstExisting(spellings, cwd, system);
}

/** Makes a path absolute just as it is spelled, be it relative, below `~`, a `file://` URL or Git Bash's. */
export function placePath(written: string, cwd: string, { isWindows, home }: PathSystem = thisSystem): string {
  const path = isWindows ? win32 : posix;
  const startsAtHome = isWindows ? /^~($|[\\/])/ : STARTS_AT_HOME;
  if (startsAtHome.test(written)) return path.resolve(home(), `.${written.slice(1)}`);
  if (written.startsWith("file://")) return path.resolve(fileURLToPath(written, { windows: isWindows }));
  const [, drive, rest = ""] = (isWindows && SHELL_DRIVE.exec(written)) || [];
  return path.resolve(cwd, drive ? `${drive.toUpperCase()}:/${rest}` : written);
}

/** Puts `home` for a leading `~` and changes nothing else, so it suits a pattern. For paths written with slashes. */
export function expandHome(written: string, home: string): string {
  return STARTS_AT_HOME.test(written) ? home + written.slice(1) : written;
}

/** The place of the first spelling that names something, or else of the first. */
export function firstExisting(spellings: string[], cwd: string, system: PathSystem = thisSystem): string {
  const places = [...new Set(spellings)].map((spelling) => placePath(spelling, cwd, system));
  const [asWritten = cwd] = places;
  if (places.length === 1) return asWritten;
  return places.find((place) => system.has(place)) ?? asWritten;
}

/** The path itself first, then what a model may have meant by it, in the order that Pi tries them. */
export function spellingsOf(written: string): string[] {
  const vary = (path: string): string[] => [...macSpellings(path), ...macSpellings(withPlainSpaces(path))];
  if (!written.startsWith("file://")) return vary(written);
  const url = new URL(written);
  const varied = vary(decodeURIComponent(url.pathname)).map((path) => {
    const names = path.split("/").map((name) => encodeURIComponent(name).replaceAll("%3A", ":"));
    return `file://${url.host}${names.join("/")}`;
  });
  return [written, ...varied];
}

/** macOS names screenshots with a narrow space or a curly apostrophe, and stores accents apart from their letters. */
export function macSpellings(path: string): string[] {
  const decomposed = path.normalize("NFD");
  return [
    path,
    path.replace(/ (AM|PM)\./gi, "\u202F$1."),
    decomposed,
    path.replaceAll("'", "\u2019"),
    decomposed.replaceAll("'", "\u2019"),
  ];
}

export function withPlainSpaces(path: string): string {
  return path.replace(UNUSUAL_SPACES, " ");
}

/** The same text for all the spellings above. */
export function foldSpelling(path: string): string {
  return withPlainSpaces(path).replaceAll("\u2019", "'").normalize("NFC");
}
