import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Kit } from "../../kit/owners/kit.ts";
import { say } from "../../kit/ui/say.ts";
import { saveSettings } from "../save.ts";
import { BIAS, type Column, WIDTH } from "./column.ts";
import { configure } from "./dialog.ts";
import type { Focus } from "./focus.ts";

const USAGE = "Use /focus [on [width] | off | set width[/bias] | bias [bias] | config | status] [-s].";
const SESSION_FLAGS = new Set(["-s", "--session"]);

export async function runFocus(kit: Kit, focus: Focus, args: string, ctx: ExtensionContext): Promise<void> {
  if (!focus.isPossible) throw new Error("/focus cannot work with this version of Pi. Update pi-rig.");
  const words = args.toLowerCase().split(/\s+/).filter(Boolean);
  const line = words.filter((word) => !SESSION_FLAGS.has(word)).join(" ");
  const isSaved = !words.some((word) => SESSION_FLAGS.has(word));
  if (line === "status" || line === "bias") return say(ctx, `${describe(focus.column)}.`);
  const chosen = line === "config" ? await configure(focus, ctx) : { change: asked(focus.column, line), isSaved };
  if (!chosen) return;
  focus.show({ ...focus.column, ...chosen.change });
  const saves = isSaved && chosen.isSaved;
  if (saves) await saveSettings(kit, ctx, "focus", chosen.change);
  const isUnseen = focus.column.on && focus.column.width >= process.stdout.columns;
  const note = isUnseen ? " It shows once the terminal is wider than that." : "";
  say(ctx, `${describe(focus.column)}${saves ? "" : ", for this session"}.${note}`);
}

/** Only what the line names, so that saving it leaves out what was set for the session. */
function asked({ on }: Column, line: string): Partial<Column> {
  if (line === "") return { on: !on };
  if (line === "on" || line === "off") return { on: line === "on" };
  const [, onlyBias] = /^bias (\S+)$/.exec(line) ?? [];
  const [, width, bias = onlyBias] = /^(?:on |set |(?=\d))([^\s/]+)(?: ?\/ ?(\S+))?$/.exec(line) ?? [];
  if (width === undefined && bias === undefined) throw new Error(USAGE);
  return {
    on: true,
    ...(width && { width: wholeNumber("width", width, WIDTH) }),
    ...(bias && { bias: wholeNumber("bias", bias, BIAS) }),
  };
}

function wholeNumber(name: string, typed: string, { minimum, maximum }: typeof WIDTH): number {
  const value = Number(typed);
  if (Number.isInteger(value) && value >= minimum && value <= maximum) return value;
  throw new Error(`The ${name} must be a whole number from ${minimum} to ${maximum}, not "${typed}".`);
}

function describe({ on, width, bias }: Column): string {
  return `Focus is ${on ? "on" : "off"}: ${width} columns, bias ${bias}`;
}
