// A backup is a copy of auth.json in `auth-backups/`. No error here may quote one.
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { errorMessage, isRecord } from "../../kit/output/text.ts";
import { timeStamp } from "../../kit/output/time-stamp.ts";
import { parseJsonObject, readUserFile } from "../../kit/settings/jsonc.ts";
import { withFileLock, writeAtomically } from "../../kit/storage/files.ts";
import { readStore, updateStore } from "../../kit/storage/store.ts";

type Logins = Record<string, unknown>;

export interface Backup {
  name: string;
  savedAt: Date;
  /** Absent if the file cannot be read. */
  providers?: string[];
  isCurrent: boolean;
}

/** How long Pi lets a holder of its lock go without a sign of life. */
const PI_LOCK_STALE_MS = 30_000;

/** The backup that the present login was saved to or restored from. */
const origin = {
  file: "accounts.json",
  version: 1,
  schema: Type.Object({ name: Type.Optional(Type.String()) }),
  empty: () => ({}),
};

const folder = (): string => join(getAgentDir(), "auth-backups");
const authPath = (): string => join(getAgentDir(), "auth.json");

export function listBackups(): Backup[] {
  const current = attempt(authPath());
  const files = existsSync(folder()) ? readdirSync(folder()).filter((file) => /^[\w.-]+\.json$/.test(file)) : [];
  return files
    .map((file) => {
      const logins = attempt(join(folder(), file));
      const isCurrent = logins !== undefined && isDeepStrictEqual(logins, current);
      const savedAt = statSync(join(folder(), file)).mtime;
      return { name: file.slice(0, -".json".length), savedAt, providers: logins && Object.keys(logins), isCurrent };
    })
    .sort((a, b) => b.savedAt.getTime() - a.savedAt.getTime());
}

/** The backup that the present login came from, if the login has since changed and is saved nowhere. */
export function outdatedOrigin(): string | undefined {
  const backups = listBackups();
  const { name } = readStore(origin);
  if (backups.some(({ isCurrent }) => isCurrent) || Object.keys(attempt(authPath()) ?? {}).length === 0)
    return undefined;
  return backups.find((backup) => backup.name === name)?.name;
}

export function saveBackup(name: string, { overwrite }: { overwrite: boolean }): Promise<void> {
  return underPiLock(async () => {
    const path = overwrite ? existingPath(name) : pathOf(name);
    if (!overwrite && existsSync(path))
      throw new Error(`The backup ${name} exists. Use /auth-backup overwrite ${name}.`);
    const logins = readLogins(authPath());
    if (Object.keys(logins).length === 0) throw new Error("There is no login to back up. Use /login first.");
    await writePrivately(path, serialize(logins));
    await updateStore(origin, () => ({ name }));
  });
}

/** Saves the present login, into `saveTo` or a new backup unless one holds it already. Returns where it went. */
export function restoreBackup(name: string, saveTo?: string): Promise<string | undefined> {
  return underPiLock(async () => {
    const logins = readLogins(existingPath(name));
    const isEmpty = !existsSync(authPath()) || isDeepStrictEqual(attempt(authPath()), {});
    let savedAs: string | undefined;
    if (!isEmpty && !listBackups().some(({ isCurrent }) => isCurrent)) {
      savedAs = saveTo ?? freeName(`before-${name.slice(0, 60)}-${timeStamp()}`);
      // As bytes, so that even a damaged file is kept.
      await writePrivately(pathOf(savedAs), readFileSync(authPath()));
    }
    await updateStore(origin, () => ({ name }));
    await writeAtomically(authPath(), serialize(logins), 0o600);
    return savedAs;
  });
}

export function deleteBackup(name: string): Promise<void> {
  return underPiLock(async () => rmSync(existingPath(name)));
}

/** Pi locks the file that auth.json resolves to. */
function underPiLock<Result>(work: () => Promise<Result>): Promise<Result> {
  return withFileLock(existsSync(authPath()) ? realpathSync(authPath()) : authPath(), work, {
    staleMs: PI_LOCK_STALE_MS,
  });
}

function pathOf(name: string): string {
  if (!/^[\w.-]{1,120}$/.test(name))
    throw new Error(`"${name}" cannot name a backup. Use letters, digits, dots, dashes and underscores.`);
  return join(folder(), `${name}.json`);
}

export function existingPath(name: string): string {
  if (!existsSync(pathOf(name))) throw new Error(`There is no backup ${name}. /auth-backup list names them.`);
  return pathOf(name);
}

function freeName(name: string): string {
  return existsSync(pathOf(name)) ? freeName(`${name}_`) : name;
}

function readLogins(path: string): Logins {
  try {
    const text = readUserFile(path);
    if (text?.trim() === "") throw new Error("it is empty");
    const logins = parseJsonObject(text ?? "");
    if (!Object.values(logins).every(isRecord)) throw new Error("it does not hold a login for each provider");
    return logins;
  } catch (error) {
    throw new Error(`Cannot use ${path}: ${errorMessage(error)}. Nothing was changed.`);
  }
}

function attempt(path: string): Logins | undefined {
  try {
    return readLogins(path);
  } catch {
    return undefined;
  }
}

function serialize(logins: Logins): string {
  return `${JSON.stringify(logins, null, 2)}\n`;
}

function writePrivately(path: string, content: string | Buffer): Promise<void> {
  mkdirSync(folder(), { recursive: true, mode: 0o700 });
  chmodSync(folder(), 0o700);
  return writeAtomically(path, content, 0o600);
}
