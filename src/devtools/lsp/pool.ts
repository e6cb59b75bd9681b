import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Caller, CallRequest } from "../../kit/caller.ts";
import { callerOf } from "../../kit/caller.ts";
import type { Kit } from "../../kit/owners/kit.ts";
import { shellLaunch } from "../../kit/owners/shell-launch.ts";
import { shellQuote } from "../../kit/process/processes.ts";
import { accept, isAccepted } from "../../kit/settings/consent.ts";
import { type LspConfig, readConfig } from "./config.ts";
import { missingServer, type Placement } from "./placement.ts";
import { type Limits, OutdatedServer, Server } from "./server.ts";
import { stateFolderFor } from "./state.ts";

export interface LspSettings {
  idleMinutes: number;
  afterEditMs: number;
}

/** One tool call's use of the servers. */
export interface Use {
  pool: Pool;
  request: CallRequest;
  cwd: string;
}

export type Job<Result> = (server: Server, limits: Limits) => Promise<Result>;

const MAX_SERVERS = 12;

/** The servers of one Pi session: started on first need, kept warm, and stopped when idle. */
export class Pool {
  readonly kit: Kit;
  readonly settings: LspSettings;
  /** Called when an agent has been given a file's diagnostics. */
  onChecked: ((file: string, caller: Caller) => void) | undefined;
  /** The least recently used first. */
  readonly #running = new Map<string, { server: Server; cancelIdle(): void }>();
  readonly #startedUnder = new WeakMap<Server, { mode: string | undefined; readOnly: boolean }>();

  constructor(kit: Kit, settings: LspSettings) {
    this.kit = kit;
    this.settings = settings;
    kit.lifetime.signal.addEventListener("abort", () => this.stopAll());
  }

  use(tool: string, callId: string, signal: AbortSignal | undefined, ctx: ExtensionContext): Use {
    const caller = callerOf(ctx);
    return { pool: this, request: { tool, callId, caller, signal }, cwd: caller.cwd };
  }

  running(): Server[] {
    return [...this.#running.values()].map(({ server }) => server);
  }

  stopAll(): void {
    for (const server of this.running()) server.connection.stop();
  }

  /** The routes in force. A project's file names programs to run, so the user accepts its content first. */
  async config(signal?: AbortSignal): Promise<LspConfig> {
    const config = readConfig(this.kit.settings.cwd);
    if (!config.file?.inProject || isAccepted(config.file.path, config.file.text)) return config;
    const { path, text } = config.file;
    const question = { asker: "Language servers", title: `Use the servers in ${path}?`, body: text };
    const answer = await this.kit.approvals.confirm(question, signal);
    if (answer === "no-ui") throw new Error(`${path} names programs to run. Accept it once in an interactive Pi.`);
    if (answer === "no") throw new Error(`The user did not accept ${path}.`);
    await accept(path, text);
    return config;
  }

  /** Runs a job on the server for this place, starting one if none is running or the warm one fails. */
  async run<Result>(placement: Placement, request: CallRequest, timeoutMs: number, job: Job<Result>): Promise<Result> {
    const key = JSON.stringify([placement.route, placement.root, placement.argv, placement.python]);
    const found = this.#running.get(key)?.server;
    if (found && !this.#suits(found, request)) found.connection.stop();
    const warm = this.#running.get(key)?.server;
    const server = warm ?? (await this.#start(key, placement, request));
    this.#keepWarm(key, server);
    const deadline = AbortSignal.timeout(timeoutMs);
    try {
      return await server.run(
        (limits) => job(server, limits),
        AbortSignal.any([deadline, request.signal ?? []].flat()),
        timeoutMs,
      );
    } catch (error) {
      request.signal?.throwIfAborted();
      if (deadline.aborted) {
        const { busyWith } = server.connection.activity;
        if (busyWith) throw new Error(`${placement.route.name} is still busy (${busyWith}). Try again.`);
        // It still owes an answer, which every later question would wait for. A new one may only be slow to start.
        if (warm && server.documents.mayAnswerLate) server.connection.stop();
        throw new Error(
          `${placement.route.name} gave no answer within ${timeoutMs / 1000} s. Try again, or raise "timeout" in pi-lsp.json.`,
        );
      }
      if (error instanceof OutdatedServer) server.connection.stop();
      if (warm && server.connection.ended.aborted) return this.run(placement, request, timeoutMs, job);
      throw error;
    }
  }

  /** A server keeps the sandbox that it started in, or the lack of one. */
  #suits(server: Server, { caller }: CallRequest): boolean {
    const { mode, readOnly } = this.#startedUnder.get(server) ?? {};
    return mode === this.kit.ports.guard?.mode() && (!readOnly || caller.child?.readOnly === true);
  }

  async #start(key: string, placement: Placement, request: CallRequest): Promise<Server> {
    const { argv, root, route } = placement;
    if (!argv) throw new Error(missingServer(placement));
    const variables = Object.entries(route.env ?? {}).map(
      ([name, value]) => `${shellQuote(name)}=${shellQuote(value)}`,
    );
    const state = stateFolderFor(route);
    const command = [...variables, ...argv.map(shellQuote), ...state.words].join(" ");
    // A reviewer needs its server too. The mode decides on the start, and a sandbox still holds it to reading.
    const { cwd, child } = request.caller;
    const caller = { cwd, child: child && { ...child, readOnly: false } };
    await this.kit.calls.require([{ kind: "run", command, cwd: root }], { ...request, caller });
    const launch = await shellLaunch(this.kit.ports, command, { ...request, env: state.env });
    this.kit.lifetime.signal.throwIfAborted();
    const startedMeanwhile = this.#running.get(key)?.server;
    if (startedMeanwhile) return startedMeanwhile;

    for (const oldest of this.running().slice(0, 1 - MAX_SERVERS)) oldest.connection.stop();
    const server = new Server(placement, launch);
    state.keepUntil(server.connection.ended);
    const readOnly = launch.sandboxed && child?.readOnly === true;
    this.#startedUnder.set(server, { mode: this.kit.ports.guard?.mode(), readOnly });
    this.#keepWarm(key, server);
    server.connection.ended.addEventListener("abort", () => {
      this.#running.get(key)?.cancelIdle();
      this.#running.delete(key);
    });
    return server;
  }

  #keepWarm(key: string, server: Server): void {
    this.#running.get(key)?.cancelIdle();
    this.#running.delete(key);
    if (server.connection.ended.aborted) return;
    const cancelIdle = this.kit.lifetime.after(this.settings.idleMinutes * 60_000, () => server.connection.stop());
    this.#running.set(key, { server, cancelIdle });
  }
}
