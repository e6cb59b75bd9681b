import { isUtf8 } from "node:buffer";
import { access, constants, readFile, stat } from "node:fs/promises";

const MAX_MEGABYTES = 16;

/** The text of a file that is about to be changed, with its BOM. Throws if writing it back would damage it. */
export async function readText(file: string): Promise<string> {
  const stats = await stat(file).catch(() => undefined);
  if (!stats) throw new Error("there is no such file. Check the path.");
  if (!stats.isFile()) throw new Error("it is not a file. Check the path.");
  if (stats.size > MAX_MEGABYTES * 1024 * 1024) throw new Error(`it is over ${MAX_MEGABYTES} MB. Use a command.`);
  await access(file, constants.R_OK | constants.W_OK);
  const bytes = await readFile(file);
  if (!isUtf8(bytes)) throw new Error("it is not UTF-8 text. Use a command that knows its encoding.");
  return bytes.toString();
}
