// The errors that an edit brought, in words.
import type { Diagnostic } from "vscode-languageserver-protocol/node";
import { plural } from "../../kit/output/text.ts";
import { type Checked, check, diagnosticsOf } from "./check.ts";
import { diagnosticLine, messageOf, severityOf, shortPath } from "./format.ts";
import { pull } from "./pull.ts";
import type { Limits, Server } from "./server.ts";
import { readSource } from "./sources.ts";
import { traitsOf } from "./traits.ts";

/** A file before an edit. */
export interface Baseline {
  text: string;
  /** What the compiler had found in it, which cannot be asked again for a text that is not on disk. */
  built: Diagnostic[];
}

export interface Findings {
  /** Empty if there is neither an error nor a doubt. */
  text: string;
  hasErrors: boolean;
}

const MAX_SHOWN = 10;

export async function baselineOf(server: Server, file: string): Promise<Baseline> {
  // A new file had no errors.
  const { text } = await readSource(file).catch(() => ({ text: "" }));
  return { text, built: server.documents.lastPushed.get(file) ?? [] };
}

export async function newErrors(
  server: Server,
  file: string,
  before: Baseline | undefined,
  cwd: string,
  limits: Limits,
): Promise<Findings> {
  const { name } = server.placement.route;
  const document = await server.documents.send(file, (await readSource(file)).text, limits.signal);
  let now: Checked = { diagnostics: [], doubts: [] };
  await check(server, [document], limits, (_file, checked) => {
    now = checked;
  });
  const all = now.diagnostics.filter((found) => severityOf(found) === "error");
  // The old text is checked only when it matters.
  const errors = all.length > 0 && before?.text ? withoutKnown(all, await knownIn(server, file, before, limits)) : all;
  const heading = `${name} finds ${plural(errors.length, before ? "new error" : "error")}:`;
  const listed = errors.slice(0, MAX_SHOWN).map((error) => diagnosticLine(file, error, cwd));
  const doubts = now.doubts.map((doubt) => `Doubtful: ${shortPath(file, cwd)}: ${doubt}`);
  const hasErrors = errors.length > 0;
  return { text: [...(hasErrors ? [heading, ...listed] : []), ...doubts].join("\n"), hasErrors };
}

async function knownIn(server: Server, file: string, before: Baseline, limits: Limits): Promise<Diagnostic[]> {
  // The next job sends the file again.
  server.documents.distrust(file);
  const document = await server.documents.send(file, before.text, limits.signal);
  if (!traitsOf(server.placement.route).build) return diagnosticsOf(server, document, limits);
  const asked = server.documents.pullsDiagnostics ? await pull(server.connection, document, limits.signal) : [];
  return [...before.built, ...asked];
}

/** By message, because an edit moves the lines of the errors below it. */
function withoutKnown(errors: Diagnostic[], known: Diagnostic[]): Diagnostic[] {
  const unmatched = Map.groupBy(known, messageOf);
  return errors.filter((error) => !unmatched.get(messageOf(error))?.pop());
}
