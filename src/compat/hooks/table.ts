// The hooks that may run now, from every source.
import { basename, dirname } from "node:path";
import type { Caller } from "../../kit/caller.ts";
import { isRecord, oneLine } from "../../kit/output/text.ts";
import type { Kit } from "../../kit/owners/kit.ts";
import type { Loan } from "../../kit/ports/hooks.ts";
import type { HookSource } from "../../kit/ports/set-up.ts";
import { say } from "../../kit/ui/say.ts";
import { type Definitions, type Hook, readDefinitions } from "./definitions.ts";
import { EVENT_NAMES, type HookEvent } from "./events.ts";

export interface Lent extends Loan {
  source: HookSource;
}

export class Table {
  readonly #kit: Kit;
  readonly #lent: Set<Lent>;
  readonly #read = new Map<string, Definitions>();
  /** The set-up's sources when they were last checked. A session can only lose some. */
  #found: HookSource[] | undefined;

  constructor(kit: Kit, lent: Set<Lent>) {
    this.#kit = kit;
    this.#lent = lent;
  }

  all(): Definitions {
    this.#found = undefined;
    const read = this.#sources().map(({ source }) => this.#definitionsOf(source));
    return { hooks: read.flatMap(({ hooks }) => hooks), problems: read.flatMap(({ problems }) => problems) };
  }

  /** Those that pass `fits`, each once. */
  select(event: HookEvent, caller: Caller, fits: (hook: Hook) => boolean): Hook[] {
    const find = (): Hook[] =>
      this.#sources()
        .filter(({ child }) => child === undefined || child === caller.child?.name)
        .flatMap(({ source }) => this.#definitionsOf(source).hooks)
        .filter((hook) => hook.event === event && fits(hook));
    if (find().length === 0) return [];
    // Checking that no script has changed reads them all, so it is done only when a hook is about to run.
    this.#found = undefined;
    this.#dropChangedLoans();
    return [...new Map(find().map((hook) => [hook.key, hook])).values()];
  }

  /** What a hook is told that the project is: for one of the project's, the folder that holds its `.claude`. */
  projectOf({ source: { scope, path } }: Hook): string {
    const isInTop = scope === "project" && [".claude", ".codex"].includes(basename(dirname(path)));
    return isInTop ? dirname(dirname(path)) : this.#kit.settings.cwd;
  }

  #dropChangedLoans(): void {
    for (const loan of [...this.#lent].filter(({ isTrusted }) => isTrusted?.() === false)) {
      this.#lent.delete(loan);
      const notice = `The hooks in ${oneLine(loan.source.path)}, or a script of theirs, have changed, so they are off. Review them with /rig trust.`;
      if (this.#kit.lifetime.ctx) say(this.#kit.lifetime.ctx, notice, "warning");
    }
  }

  #sources(): Lent[] {
    for (const loan of this.#lent) if (loan.until?.aborted) this.#lent.delete(loan);
    this.#found ??= this.#kit.ports.setUp?.hooks() ?? [];
    const standing = [...this.#found, ...this.#ownSources()].map((source) => ({ source }));
    return [...standing, ...[...this.#lent].map(withChildStop)];
  }

  #ownSources(): HookSource[] {
    const { settings } = this.#kit;
    const listOf = (values: Record<string, unknown> | undefined, event: string): unknown[] =>
      [values?.[event] ?? []].flat();
    const projects = (event: string): unknown[] => listOf(settings.fromProject.hooks, event);
    const users = (event: string): unknown[] =>
      listOf(settings.of("hooks"), event).filter((group) => !projects(event).includes(group));
    const eventsOf = (groups: (event: string) => unknown[]): object =>
      Object.fromEntries(EVENT_NAMES.map((event) => [event, groups(event)]));
    return [
      { dialect: "claude", scope: "home", path: settings.path("user"), events: eventsOf(users) },
      { dialect: "claude", scope: "project", path: settings.path("project"), events: eventsOf(projects) },
    ];
  }

  #definitionsOf(source: HookSource): Definitions {
    const key = JSON.stringify(source);
    const definitions = this.#read.get(key) ?? readDefinitions(source);
    this.#read.set(key, definitions);
    return definitions;
  }
}

function withChildStop(loan: Lent): Lent {
  if (loan.child === undefined || !isRecord(loan.source.events)) return loan;
  const { Stop = [], SubagentStop = [], ...others } = loan.source.events;
  const events = { ...others, SubagentStop: [Stop, SubagentStop].flat() };
  return { ...loan, source: { ...loan.source, events } };
}
