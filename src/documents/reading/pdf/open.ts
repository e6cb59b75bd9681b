import { getDocumentProxy } from "unpdf";
import type { DocumentJob } from "../job.ts";
import type { Pdf } from "./runs.ts";

export function locked({ password }: DocumentJob): Error {
  return new Error(
    password
      ? "It is encrypted, and that password is wrong."
      : "It is encrypted. Give its password to doc_to_md, or to pi-rig read as --password.",
  );
}

/** Opens the file in pdf.js. The caller ends it with `loadingTask.destroy()`. */
export function openPdf(bytes: Buffer, job: DocumentJob): Promise<Pdf> {
  return getDocumentProxy(new Uint8Array(bytes), { password: job.password, verbosity: 0 }).catch((error: Error) => {
    if (error.name === "PasswordException") throw locked(job);
    throw new Error(`It is a damaged PDF (${error.message.replace(/\.$/, "")}). Get a fresh copy.`);
  });
}
