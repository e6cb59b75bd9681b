import { dirname, resolve } from "node:path";
import { parseArgs } from "node:util";
import { features } from "../../index.ts";
import { errorMessage, oneLine } from "../../kit/output/text.ts";
import { type Layer, readSettingsFile } from "../../kit/settings/file.ts";
import { parseJsonObject, readUserFile } from "../../kit/settings/jsonc.ts";
import { Settings, type SettingsFileScope } from "../../kit/settings/settings.ts";
import { type Change, mergeInto } from "./merge.ts";
import { SOURCES, type Source } from "./sources.ts";

interface Outcome {
  scope: SettingsFileScope;
  changes: Change[];
  lines: string[];
  failed: boolean;
}

/** Shows what the other packs' settings become, and with `--yes` saves that. Their files are only read. */
export async function run(args: string[]): Promise<number> {
  const { values } = parseArgs({ args, options: { yes: { type: "boolean", short: "y" } } });
  const settings = new Settings(features, process.cwd());
  const own = { user: ownValues(settings.path("user")), project: ownValues(settings.path("project")) };
  const outcomes = SOURCES.flatMap((source) => examine(source, settings.path(source.scope), own[source.scope]) ?? []);
  for (const { lines } of outcomes) console.log(`${lines.join("\n  ")}\n`);

  const changes = outcomes.flatMap(({ scope, changes }) => changes.map((change) => ({ ...change, scope })));
  const count = `${changes.length} ${changes.length === 1 ? "setting" : "settings"}`;
  if (outcomes.length === 0) {
    console.log(
      `No other pack's settings are in ${dirname(settings.path("user"))} or ${dirname(settings.path("project"))}.`,
    );
  } else if (changes.length === 0) {
    console.log("There is nothing new to bring over.");
  } else if (!values.yes) {
    console.log(`Nothing was changed. To bring over ${count}, run: pi-rig import --yes`);
  } else {
    for (const { feature, key, value, scope } of changes) await settings.save([feature, key], value, scope);
    console.log(`Brought over ${count}.`);
    if (settings.awaitsConsent) console.log("Some of the project's apply once you accept them with /rig trust in Pi.");
  }
  return outcomes.some(({ failed }) => failed) ? 1 : 0;
}

/** A value that does not fit is not among them, and an import would overwrite it. */
function ownValues(path: string): Layer {
  const { values, problems } = readSettingsFile(path, features);
  if (problems[0]) throw new Error(`${problems[0].message} Mend that first; nothing was changed.`);
  return values;
}

/** Undefined when the file is not there. */
function examine({ scope, file, translate }: Source, target: string, own: Layer): Outcome | undefined {
  const path = resolve(dirname(target), file);
  try {
    const text = readUserFile(path);
    if (text === undefined) return undefined;
    const { settings, leftOut } = translate(parseJsonObject(/^\s*\[/.test(text) ? `{ "list": ${text}\n}` : text));
    const { changes, refusals } = mergeInto(own, settings, features);
    const lines = [
      `${path} → ${target}`,
      ...changes.map(({ feature, key, value }) => `${feature}.${key} = ${JSON.stringify(value)}`),
      ...refusals.map((refusal) => `Not taken: ${refusal}`),
      ...(leftOut.length > 0 ? [`No counterpart: ${leftOut.join(", ")}`] : []),
    ];
    return { scope, changes, lines: lines.map(oneLine), failed: false };
  } catch (error) {
    const why = `Not imported: ${errorMessage(error).replace(/\.$/, "")}. Mend the file and run this again.`;
    return { scope, changes: [], lines: [path, why].map(oneLine), failed: true };
  }
}
