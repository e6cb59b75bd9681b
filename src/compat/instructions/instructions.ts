// Instructions that Pi does not load by itself. Those for all of the project stand in the system prompt. Those for a
// folder or a kind of file come with the first result that touches one, which leaves the cached prefix alone.
import { homedir } from "node:os";
import { dirname, join, relative, sep } from "node:path";
import {
  type BuildSystemPromptOptions,
  type ExtensionAPI,
  type ExtensionContext,
  getAgentDir,
  loadProjectContextFiles,
} from "@earendil-works/pi-coding-agent";
import type { Caller } from "../../kit/caller.ts";
import { CHARS_PER_TOKEN } from "../../kit/output/text.ts";
import type { Call, Result } from "../../kit/owners/calls.ts";
import type { Kit } from "../../kit/owners/kit.ts";
import { sessionWriter } from "../../kit/pi-internals/session-writes.ts";
import type { SetUpLine } from "../../kit/ports/set-up.ts";
import { disk } from "../../kit/process/disk.ts";
import { Queue } from "../../kit/process/queue.ts";
import { isWithin, readPrompt } from "../../kit/storage/paths.ts";
import { homeFolder, projectFolders } from "../places.ts";
import type { SetUp } from "../set-up/set-up.ts";
import { inContext, MESSAGE_TYPE, onBranch, wrap } from "./blocks.ts";
import { Reader, type Source, type Text } from "./reader.ts";
import { AGENTS_NAMES, existing, filesOf, type Rule, rulesIn } from "./sources.ts";
import { MAX_PATHS, touchedBy } from "./touched.ts";

/** Of the window. Without it, what comes back could bring on the next compaction. */
const RESTORED_SHARE = 0.1;
/** Other people's code, whose instructions are not the project's. */
const FOREIGN = /^(node_modules|\.git|\.?venv|site-packages)$/;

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
  readonly #folders: string[];
  readonly #rules = new Map<string, Rule[]>();
  readonly #inFlight = new WeakMap<object, InFlight>();
  readonly #turns = new Queue();
  readonly #isOff: boolean;
  #standing: Promise<Standing> | undefined;

  constructor(pi: ExtensionAPI, kit: Kit, setUp: SetUp) {
    this.#pi = pi;
    this.#setUp = setUp;
    this.#reader = new Reader(kit, setUp);
    this.#folders = projectFolders(setUp.project);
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
    const sources = parentId ? [] : this.#sourcesFor(paths, caller);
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
    const latestFirst = [...new Set(onBranch(ctx).reverse())].filter((path) => this.#wasEverSent(path));
    const texts = await this.#readAll(
      latestFirst.map((path) => this.#sourceAt(path)),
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
    const pathRules = this.#ruleFolders()
      .flatMap(({ folder }) => this.#rulesIn(folder))
      .filter(({ globs }) => globs.length > 0);
    await this.#readAll(
      pathRules.map(({ path }) => this.#sourceAt(path)),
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
      return { texts: await this.#readAll(this.#standingSources(byPi), seen), seen };
    };
    // What Pi has loaded counts, and it is known only at the first request.
    if (!loaded) return this.#standing ?? read();
    this.#standing ??= read();
    return this.#standing;
  }

  /** The user's first, then each folder from the root down. */
  #standingSources(byPi: Text[]): Source[] {
    const setUp = this.#setUp;
    const chain = ancestorsOf(setUp.project);
    const always = (folder: string): Source[] => this.#rulesIn(folder).filter(({ globs }) => globs.length === 0);
    const [claude, codex] = [homeFolder("claude"), homeFolder("codex")];
    const own = [
      ...byPi.filter(({ path }) => !chain.includes(dirname(path))),
      ...(setUp.usesHome("codex") ? existing(codex, AGENTS_NAMES).slice(0, 1) : []),
      ...(setUp.usesHome("claude") ? [...existing(claude, ["CLAUDE.md"]), ...always(claude)] : []),
    ];
    const inFolder = (folder: string): Source[] => {
      const files = [...byPi.filter(({ path }) => dirname(path) === folder), ...filesOf(folder, setUp)];
      const hasRules = setUp.reads("claude") && this.#folders.includes(folder);
      return [
        ...files.filter(({ path }) => !isWithin(claude, path)),
        ...(hasRules ? always(join(folder, ".claude")) : []),
      ];
    };
    return [...own.map((source) => ({ ...source, isOwn: true })), ...chain.flatMap(inFolder)];
  }

  #sourcesFor(paths: string[], { child }: Caller): Source[] {
    const [top = this.#setUp.project] = this.#folders;
    // An isolated child touches its own copy of the repository, and gets the instructions of the user's.
    const inProject = (path: string): string =>
      child?.root && isWithin(child.root, path) ? join(child.repository ?? top, relative(child.root, path)) : path;
    const files = paths.map(inProject).filter(
      (path) =>
        isWithin(top, path) &&
        !relative(top, path)
          .split(sep)
          .some((name) => FOREIGN.test(name)),
    );
    const folders = new Set(files.flatMap((path) => ancestorsOf(disk.kind(path) === "folder" ? path : dirname(path))));
    const nested = [...folders].filter(
      (folder) => isWithin(top, folder) && !isWithin(folder, this.#setUp.project) && folder !== homedir(),
    );
    const ruleFolders = [
      ...this.#ruleFolders(),
      ...(this.#setUp.reads("claude") ? nested.map((base) => ({ base, folder: join(base, ".claude") })) : []),
    ];
    const rules = ruleFolders.flatMap(({ base, folder }) => {
      const routes = files
        .filter((path) => isWithin(base, path))
        .map((path) => relative(base, path).split(sep).join("/"));
      const applies = ({ globs, matches }: Rule): boolean =>
        globs.length > 0 ? routes.some(matches) : nested.includes(base);
      return this.#rulesIn(folder)
        .filter(applies)
        .map(({ path }) => this.#sourceAt(path));
    });
    const plain = nested.filter((folder) => !folder.endsWith(`${sep}.claude`));
    return [...plain.flatMap((folder) => filesOf(folder, this.#setUp)), ...rules];
  }

  /** Each `.claude` with rules for all of the project, and where their globs start. */
  #ruleFolders(): { folder: string; base: string }[] {
    const setUp = this.#setUp;
    const own = setUp.usesHome("claude") ? [{ folder: homeFolder("claude"), base: setUp.project }] : [];
    const projects = this.#folders.map((base) => ({ folder: join(base, ".claude"), base }));
    return setUp.reads("claude") ? [...own, ...projects] : [];
  }

  #rulesIn(folder: string): Rule[] {
    const rules = this.#rules.get(folder) ?? rulesIn(join(folder, "rules"), this.#reader);
    this.#rules.set(folder, rules);
    return rules;
  }

  #sourceAt(path: string): Source {
    const isOwn = this.#setUp.usesHome("claude") && isWithin(join(homeFolder("claude"), "rules"), path);
    return { path, isOwn, isRule: isOwn || path.includes(`${sep}.claude${sep}rules${sep}`) };
  }

  /** Imports come back with the file that names them. */
  #wasEverSent(path: string): boolean {
    const { isOwn, isRule } = this.#sourceAt(path);
    const folder = dirname(path).replace(/[\\/]\.claude$/, "");
    const isInProject = isWithin(this.#folders[0] ?? this.#setUp.project, path);
    return Boolean(
      isOwn || (isInProject && (isRule || filesOf(folder, this.#setUp).some((file) => file.path === path))),
    );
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

/** From the root down, with the folder itself. */
function ancestorsOf(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [...ancestorsOf(dirname(folder)), folder];
}
