// Instructions that Pi does not load by itself. Those for all of the project stand in the system prompt. Those for a
// folder or a kind of file come with the first result that touches one, which leaves the cached prefix alone.
import {
  type BuildSystemPromptOptions,
  type ExtensionAPI,
  type ExtensionContext,
  getAgentDir,
  loadProjectContextFiles,
} from "@earendil-works/pi-coding-agent";
import { CHARS_PER_TOKEN } from "../../kit/output/text.ts";
import type { Call, Result } from "../../kit/owners/calls.ts";
import type { Kit } from "../../kit/owners/kit.ts";
import { sessionWriter } from "../../kit/pi-internals/session-writes.ts";
import type { SetUpLine } from "../../kit/ports/set-up.ts";
import { disk } from "../../kit/process/disk.ts";
import { Queue } from "../../kit/process/queue.ts";
import { isWithin, readPrompt } from "../../kit/storage/paths.ts";
import type { SetUp } from "../set-up/set-up.ts";
import { inContext, MESSAGE_TYPE, onBranch, wrap } from "./blocks.ts";
import { Reader, type Source, type Text } from "./reader.ts";
import { Scopes } from "./scopes.ts";
import { MAX_PATHS, touchedBy } from "./touched.ts";

/** Of the window. Without it, what comes back could bring on the next compaction. */
const RESTORED_SHARE = 0.1;

interface Standing {
  texts: Text[];
  /** The real paths of all that was read for them. */
  seen: Set<string>;
}

/** What an agent's results of one reply carry, which is not in its context yet. */
interface InFlight {
  reply: string | undefined;
  sent: Set<string>;
  /** What nested calls touched, by the call that made them. */
  nested: Map<string | undefined, string[]>;
}

export class Instructions {
  readonly #pi: ExtensionAPI;
  readonly #setUp: SetUp;
  readonly #reader: Reader;
  readonly #scopes: Scopes;
  readonly #inFlight = new WeakMap<object, InFlight>();
  readonly #turns = new Queue();
  readonly #isOff: boolean;
  #standing: Promise<Standing> | undefined;

  constructor(pi: ExtensionAPI, kit: Kit, setUp: SetUp) {
    this.#pi = pi;
    this.#setUp = setUp;
    this.#reader = new Reader(kit, setUp);
    this.#scopes = new Scopes(setUp, this.#reader);
    const isDeclined = process.argv.some((arg) => arg === "--no-context-files" || arg === "-nc");
    this.#isOff = isDeclined || !(setUp.reads("claude") || setUp.reads("codex"));
  }

  /** They are read once, so that the prompt stays the same for the whole session. */
  async addStanding(options: BuildSystemPromptOptions): Promise<void> {
    if (this.#isOff) return;
    options.contextFiles = (await this.#readStanding(options.contextFiles)).texts.map((text) => ({ ...text }));
  }

  async addLate(call: Call, { content, structuredContent }: Result): Promise<Partial<Result> | undefined> {
    if (this.#isOff) return undefined;
    const { ctx, caller, callId, parentId } = call;
    const own = await touchedBy(call.effects, caller.cwd);
    const flight = this.#flightOf(ctx);
    const paths = [...(flight.nested.get(callId) ?? []), ...own];
    // A nested result goes to a script, not to the model, so its instructions wait for the outer one.
    if (parentId) flight.nested.set(parentId, [...(flight.nested.get(parentId) ?? []), ...paths].slice(0, MAX_PATHS));
    const sources = parentId ? [] : this.#scopes.sourcesFor(paths, caller);
    if (sources.length === 0) return undefined;

    const texts = await this.#turns.run(async () => {
      const seen = await this.#alreadySent([...inContext(ctx), ...flight.sent]);
      const fresh = await this.#readAll(sources, seen);
      for (const { path } of fresh) flight.sent.add(path);
      return fresh;
    });
    if (texts.length === 0) return undefined;
    const text = `\n${[readPrompt("compat/late"), ...texts.map(wrap)].join("\n")}`;
    return { content: [...content, { type: "text", text }], structuredContent };
  }

  /** What does not fit comes again with the next call that touches its files. */
  async restore(ctx: ExtensionContext): Promise<void> {
    if (this.#isOff) return;
    const seen = await this.#alreadySent(inContext(ctx));
    // A page or a file can imitate the tag, so each path has to pass as any import does.
    const latestFirst = [...new Set(onBranch(ctx).reverse())].filter((path) => this.#scopes.wasEverSent(path));
    const texts = await this.#readAll(
      latestFirst.map((path) => this.#scopes.sourceAt(path)),
      seen,
    );
    let room = (ctx.model?.contextWindow ?? 0) * CHARS_PER_TOKEN * RESTORED_SHARE;
    const kept = texts.filter((text) => {
      room -= text.content.length;
      return room >= 0;
    });
    if (kept.length === 0) return;
    const content = [readPrompt("compat/restored"), ...kept.map(wrap)].join("\n");
    const details = { version: 1 };
    if (!ctx.isIdle()) return void sessionWriter(ctx).appendCustomMessageEntry(MESSAGE_TYPE, content, false, details);
    this.#pi.sendMessage({ customType: MESSAGE_TYPE, content, display: false, details }, { triggerTurn: false });
  }

  async describe(): Promise<SetUpLine[]> {
    if (this.#isOff) return [];
    const { texts, seen } = await this.#readStanding();
    const pathRules = this.#scopes.pathRules();
    await this.#readAll(
      pathRules.map(({ path }) => this.#scopes.sourceAt(path)),
      new Set(seen),
    );
    return [
      ...texts.filter(({ path }) => !isWithin(getAgentDir(), path)).map(({ path }) => ({ path, what: "instructions" })),
      ...pathRules.map(({ path, globs }) => ({ path, what: `a rule for ${globs.join(", ")}` })),
      ...this.#reader.problems.values(),
    ];
  }

  #readStanding(loaded?: Text[]): Promise<Standing> {
    const read = async (): Promise<Standing> => {
      const byPi = loaded ?? loadProjectContextFiles({ cwd: this.#setUp.project, agentDir: getAgentDir() });
      const seen = new Set<string>();
      return { texts: await this.#readAll(this.#scopes.standingSources(byPi), seen), seen };
    };
    // What Pi has loaded counts, and it is known only at the first request.
    if (!loaded) return this.#standing ?? read();
    this.#standing ??= read();
    return this.#standing;
  }

  async #alreadySent(paths: string[]): Promise<Set<string>> {
    const { seen } = await this.#readStanding();
    return new Set([...seen, ...paths.map((path) => disk.real(path))]);
  }

  /** A copy of a file, as `CLAUDE.md` often is of `AGENTS.md`, comes once. */
  async #readAll(sources: Source[], seen: Set<string>): Promise<Text[]> {
    const texts: Text[] = [];
    for (const source of sources) texts.push(...(await this.#reader.read(source, seen)));
    const keyOf = ({ content }: Text): string => content.trim();
    return texts.filter((text, index) => texts.findIndex((other) => keyOf(other) === keyOf(text)) === index);
  }

  #flightOf({ sessionManager }: ExtensionContext): InFlight {
    const isReply = (entry: ReturnType<typeof sessionManager.getBranch>[number]): boolean =>
      entry.type === "message" && entry.message.role === "assistant";
    let entry = sessionManager.getLeafEntry();
    while (entry && !isReply(entry)) entry = entry.parentId ? sessionManager.getEntry(entry.parentId) : undefined;
    const known = this.#inFlight.get(sessionManager);
    const flight =
      known && known.reply === entry?.id ? known : { reply: entry?.id, sent: new Set<string>(), nested: new Map() };
    this.#inFlight.set(sessionManager, flight);
    return flight;
  }
}
