import { mkdtemp, readdir, rm } from "node:fs/promises";
import { extname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { run } from "../../kit/process/processes.ts";
import { privateTempDir } from "../../kit/storage/paths.ts";
import { timeoutFor } from "./limits.ts";

/** Has LibreOffice save an old binary file in today's format, and hands that copy to `read`. */
export async function withModernCopy<Result>(
  path: string,
  read: (copy: string) => Promise<Result>,
  signal?: AbortSignal,
): Promise<Result> {
  const target = /^\.pp/i.test(extname(path)) ? "pptx" : /^\.xl/i.test(extname(path)) ? "xlsx" : "docx";
  const folder = await mkdtemp(join(privateTempDir("soffice"), "run-"));
  try {
    // With a shared profile, an open LibreOffice window would take the job and ignore it.
    const profile = `-env:UserInstallation=${pathToFileURL(join(folder, "profile"))}`;
    const args = [profile, "--headless", "--convert-to", target, "--outdir", folder, path];
    await run("soffice", args, { timeoutMs: timeoutFor("SOFFICE"), signal });
    const copy = (await readdir(folder)).find((name) => name.endsWith(`.${target}`));
    if (!copy) throw new Error("LibreOffice could not read it either; it is probably damaged.");
    return await read(join(folder, copy));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
