// What a newcomer means by a slash command that nothing has registered.
import type { ExtensionAPI, ExtensionContext, InputEventResult } from "@earendil-works/pi-coding-agent";
import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { splitWord } from "../../../kit/owners/commands.ts";
import type { Kit } from "../../../kit/owners/kit.ts";
import { usersOwn } from "../../../kit/owners/users-commands.ts";
import { readPrompt } from "../../../kit/storage/paths.ts";
import { say } from "../../../kit/ui/say.ts";
import { helpText } from "./help.ts";
import { type Handover, lookUp, offerToSwitchOn } from "./switch-on.ts";

const HABITS: ReadonlyMap<string, string> = new Map([
  ["help", "The essentials"],
  ["init", "Draft an AGENTS.md for this project"],
  ["clear", "Start a fresh session, keeping the model and modes"],
  ["review", "Review the working tree, or a pull request by its number"],
  ["todo", "Show the model's list of steps, or clear it"],
]);
const PULL_REQUEST = /^#?(\d+|https:\/\/\S+\/pull\/\d+)(?=\s|$)/;

export class TypedCommands {
  readonly #pi: ExtensionAPI;
  readonly #kit: Kit;
  readonly #handover: Handover;

  constructor(pi: ExtensionAPI, kit: Kit, handover: Handover) {
    this.#pi = pi;
    this.#kit = kit;
    this.#handover = handover;
  }

  /** Undefined leaves the text to Pi. */
  async answer(text: string, ctx: ExtensionContext): Promise<InputEventResult | undefined> {
    const [name, args] = splitWord(text.slice(1));
    const line = lineFor(name, args);
    if (!line && !HABITS.has(name) && !this.#offFeatureOf(name)) return undefined;
    // With no UI, another agent's command is not registered either.
    if (this.#kit.ports.skills?.isCommand(name)) return undefined;
    const theirs = usersOwn(this.#pi, text, ctx);
    if (theirs) return theirs;
    if (name === "init") return { action: "transform", text: `${readPrompt("habits/init")}\n\n${args}`.trim() };
    if (name === "help") say(ctx, helpText(this.#kit));
    else if (line) await this.#kit.commands.dispatch(line, ctx);
    else if (!(await this.offer(text.slice(1), ctx))) return undefined;
    return { action: "handled" };
  }

  /** False if the line is no command of a feature that is off. */
  async offer(line: string, ctx: ExtensionContext): Promise<boolean> {
    const wanted = lookUp(line);
    if (!wanted || this.#kit.loaded.has(wanted.feature)) return false;
    await offerToSwitchOn(this.#kit, wanted, this.#handover, ctx);
    return true;
  }

  /** Pi's rows, with ours where they belong: a whole name first, and the start of one before mere resemblances. */
  suggest(typed: string, usual: AutocompleteItem[]): AutocompleteItem[] {
    const isNew = (name: string): boolean => !usual.some(({ value }) => value === name);
    const names = [...HABITS.keys()].filter((name) => name.startsWith(typed) && name !== typed);
    const whole = HABITS.has(typed) || lineFor(typed, "") || lookUp(typed) ? [typed] : [];
    const rowsOf = (some: string[]): AutocompleteItem[] =>
      some.filter(isNew).map((name) => ({ value: name, label: name, description: this.#describe(name) }));
    const { starting = [], others = [] } = Object.groupBy(usual, ({ value }) =>
      value.startsWith(typed) ? "starting" : "others",
    );
    const added = rowsOf([...whole, ...names]);
    return added.length === 0 ? usual : [...rowsOf(whole), ...starting, ...rowsOf(names), ...others];
  }

  #describe(name: string): string | undefined {
    const skill = this.#pi.getCommands().find((command) => command.name === `skill:${name}`);
    const feature = this.#offFeatureOf(name);
    const ours = feature
      ? `The feature ${feature} is off; offers to switch it on`
      : `/${lineFor(name, "") ?? lookUp(name)?.line}`;
    return skill?.description ?? HABITS.get(name) ?? ours;
  }

  #offFeatureOf(name: string): string | undefined {
    const feature = lookUp(name)?.feature;
    return feature && !this.#kit.loaded.has(feature) ? feature : undefined;
  }
}

/** The rig's own command for a habit that has one. */
function lineFor(name: string, args: string): string | undefined {
  if (name === "clear") return `renew ${args}`;
  if (name === "review") return `local-review ${args.replace(PULL_REQUEST, "--pr $1")}`;
  return name === "todo" || name === "todos" ? `rig todo ${args}` : undefined;
}
