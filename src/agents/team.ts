import { mkdir } from "node:fs/promises";
import { setImmediate as nextTick } from "node:timers/promises";
import { errorMessage } from "../kit/output/text.ts";
import { modelName } from "../kit/settings/models.ts";
import { openChild } from "./child/session.ts";
import { type Ending, endingOf, Transcripts } from "./child/transcripts.ts";
import { Turn } from "./child/turn.ts";
import { Delivery } from "./delivery.ts";
import { type ParentSession, parentContext } from "./host.ts";
import { type Agent, isActive, type Job, Ledger } from "./ledger.ts";
import { findModel, type ModelChoice, readRewire, wantedModel } from "./models.ts";
import type { PlannedTask } from "./plan.ts";
import { lendHooks } from "./role-extras.ts";
import { Scheduler, Slot } from "./scheduler.ts";
import { Workspaces } from "./workspaces.ts";

const SHUTDOWN_GRACE_MS = 3000;
const INTERRUPTED = "Pi stopped before it finished. Nothing was run again; hub send continues it.";

export interface Launch {
  /** `inbox`: the main agent, later. `result`: the main agent, in this tool result. `caller`: someone else. */
  audience: "inbox" | "result" | "caller";
  isChain?: boolean;
}

interface LiveJob {
  turn: Turn;
  slot: Slot;
  ended: Promise<void>;
}

/** One Pi session's children: starts, steers, stops and records their jobs. An idle agent holds no session. */
export class Team {
  readonly host: ParentSession;
  readonly ledger: Ledger;
  readonly delivery: Delivery;
  readonly workspaces: Workspaces;
  readonly transcripts: Transcripts;
  readonly #scheduler: Scheduler;
  readonly #live = new Map<string, LiveJob>();
  #lastStart: Promise<void> = Promise.resolve();
  #isClosed = false;
  onChange: () => void = () => {};

  constructor(host: ParentSession) {
    const ctx = parentContext(host);
    this.host = host;
    this.ledger = new Ledger(host.pi, ctx);
    this.delivery = new Delivery(this.ledger, host.kit.inbox);
    this.workspaces = new Workspaces(host, this.ledger);
    this.transcripts = new Transcripts(ctx.sessionManager.getSessionFile());
    this.#scheduler = new Scheduler(() => host.settings.maxRunning);
  }

  /** Settles the jobs that a killed Pi left open, and delivers what it still owed. */
  recover(): void {
    for (const job of this.ledger.all("job").filter(isActive)) {
      const { startedAt } = job;
      const answered =
        startedAt === undefined ? undefined : endingOf(this.transcripts.entries(this.ledger.agentOf(job)), startedAt);
      const ending: Ending = answered?.state === "done" ? answered : { state: "interrupted", preview: INTERRUPTED };
      this.ledger.update("job", job, { ...ending, endedAt: startedAt });
    }
    this.delivery.catchUp(parentContext(this.host).sessionManager.getEntries());
  }

  start(planned: readonly PlannedTask[], launch: Launch): Job[] {
    const jobs: Job[] = [];
    for (const { agent, workspace, task } of planned) {
      if (workspace && !this.ledger.find("workspace", workspace.id)) this.ledger.add("workspace", workspace);
      const { id } = this.ledger.add("agent", { ...agent, id: this.#freeName(agent.id) });
      const after = launch.isChain ? jobs.at(-1)?.id : undefined;
      jobs.push(this.#launch({ agent: id, turn: 1, task, after }, launch, launch.isChain ? 1 : planned.length));
    }
    return jobs;
  }

  /** Steers the agent if it is working, and otherwise gives it a new job. */
  async send(agent: Agent, message: string, launch: Launch): Promise<{ job: Job; steered: boolean }> {
    const last = this.ledger.newestJob(agent);
    const live = last && this.#live.get(last.id);
    if (live && (live.turn.isClosing || live.turn.controller.signal.aborted))
      return live.ended.then(() => this.send(agent, message, launch));
    live?.turn.steer(message);
    if (live) return { job: last, steered: true };
    this.modelOf(agent);
    // An agent that never began has not seen its task.
    const task = last && last.startedAt === undefined ? `${this.#prompt(last)}\n\n${message}` : message;
    return { job: this.#launch({ agent: agent.id, turn: (last?.turn ?? 0) + 1, task }, launch, 1), steered: false };
  }

  /** Resolves when the jobs have ended or `until` aborts. A waiting child lends its place meanwhile. */
  async wait(jobs: readonly Job[], waiter?: Agent, until?: AbortSignal): Promise<void> {
    const stopped = Promise.withResolvers<void>();
    const stop = (): void => stopped.resolve();
    if (until?.aborted) return;
    until?.addEventListener("abort", stop);
    const waiting = Promise.race([Promise.all(jobs.map(({ id }) => this.#live.get(id)?.ended)), stopped.promise]);
    const slot = waiter && this.#live.get(this.ledger.newestJob(waiter)?.id ?? "")?.slot;
    await (slot?.lendDuring(waiting) ?? waiting).finally(() => until?.removeEventListener("abort", stop));
  }

  /** Waits for jobs that belong to one call, and so end with it. */
  async waitOrCancel(jobs: readonly Job[], waiter?: Agent, signal?: AbortSignal): Promise<void> {
    await this.wait(jobs, waiter, signal).finally(() => this.cancel(jobs));
  }

  async cancel(jobs: readonly Job[]): Promise<void> {
    for (const { id } of jobs) this.#live.get(id)?.turn.controller.abort();
    await this.wait(jobs);
  }

  async shutDown(): Promise<void> {
    const active = this.ledger.all("job").filter(isActive);
    for (const job of active) this.#record(job, { state: "interrupted", preview: INTERRUPTED });
    this.#isClosed = true;
    for (const { turn } of this.#live.values()) turn.controller.abort();
    await this.wait(active, undefined, AbortSignal.timeout(SHUTDOWN_GRACE_MS));
  }

  turnOf(job: Job): Turn | undefined {
    return this.#live.get(job.id)?.turn;
  }

  get isBusy(): boolean {
    return this.#live.size > 0;
  }

  modelOf(agent: Agent): ModelChoice {
    const ctx = parentContext(this.host);
    return findModel(wantedModel(agent, this.host.settings.models, readRewire(ctx)), ctx);
  }

  answerOf(job: Job): string {
    return this.transcripts.answer(this.ledger.agentOf(job), job);
  }

  #freeName(wanted: string): string {
    let name = wanted;
    for (let number = 2; this.ledger.find("agent", name); number++) name = `${wanted}-${number}`;
    return name;
  }

  #launch(fields: Pick<Job, "agent" | "turn" | "task" | "after">, { audience }: Launch, batchSize: number): Job {
    const id = `job-${this.ledger.count("job") + 1}`;
    const job = this.ledger.add("job", { id, ...fields, state: "queued", delivered: audience === "caller" });
    const turn = new Turn();
    const slot = new Slot(this.#scheduler, turn.controller.signal);
    const ended = Promise.withResolvers<void>();
    this.#live.set(id, { turn, slot, ended: ended.promise });
    if (audience === "inbox") this.delivery.expect(job);
    this.host.kit.lifetime.background(async () => {
      const ending = await this.#work(job, turn, slot).catch(
        (error: unknown): Ending =>
          turn.controller.signal.aborted ? cancelled() : { state: "failed", preview: errorMessage(error) },
      );
      try {
        if (!this.#isClosed) this.#record(job, ending);
      } finally {
        slot.release();
        this.#live.delete(id);
        ended.resolve();
        if (audience === "inbox" && !this.#isClosed) this.#announce(job, batchSize);
        this.onChange();
      }
    });
    this.onChange();
    return job;
  }

  async #work(job: Job, turn: Turn, slot: Slot): Promise<Ending> {
    const { signal } = turn.controller;
    const agent = this.ledger.agentOf(job);
    const previous = this.ledger.find("job", job.after);
    if (previous) await this.wait([previous], undefined, signal);
    signal.throwIfAborted();
    if (previous && previous.state !== "done")
      return { state: "skipped", preview: `${previous.id} did not finish, so this step did not run.` };

    await slot.take();
    // One start for each pass of the event loop, or a batch would freeze the screen.
    this.#lastStart = this.#lastStart.then(() => nextTick());
    await this.#lastStart;
    const choice = this.modelOf(agent);
    turn.action = "starting";
    try {
      await this.workspaces.enter(job, signal);
      return await this.#converse(job, turn, choice);
    } finally {
      if (!this.#isClosed) await this.workspaces.leave(job);
    }
  }

  async #converse(job: Job, turn: Turn, choice: ModelChoice): Promise<Ending> {
    const { signal } = turn.controller;
    const agent = this.ledger.agentOf(job);
    // git does not check out an empty or ignored folder.
    if (agent.workspace) await mkdir(agent.cwd, { recursive: true });
    const transcript = this.transcripts.hold(agent);
    const over = new AbortController();
    try {
      lendHooks(agent, this.host, over.signal);
      const workspace = this.workspaces.of(agent);
      const session = await openChild(this.host, { agent, workspace, transcript, choice, signal });
      const startedAt = Date.now();
      try {
        signal.throwIfAborted();
        this.ledger.update("job", job, { state: "running", startedAt, model: modelName(choice.model) });
        this.onChange();
        await turn.run(session, this.#prompt(job), this.#scheduler, agent.maxTurns);
      } finally {
        session.dispose();
      }
      if (turn.isOutOfTurns) {
        return { state: "failed", preview: `It used its role's ${agent.maxTurns} turns. hub send continues it.` };
      }
      const ending = endingOf(transcript.getBranch(), startedAt);
      return ending ?? (signal.aborted ? cancelled() : { state: "failed", preview: "It stopped without an answer." });
    } finally {
      over.abort();
      this.transcripts.unload(agent);
    }
  }

  #prompt(job: Job): string {
    const previous = this.ledger.find("job", job.after);
    return previous?.state === "done" ? job.task.replaceAll("{previous}", () => this.answerOf(previous)) : job.task;
  }

  #record(job: Job, ending: Ending): void {
    const turn = this.turnOf(job);
    const unread = turn?.unread.length ? turn.unread : undefined;
    this.ledger.update("job", job, { ...ending, unread, endedAt: Date.now(), cost: turn?.usage.cost.total });
    const [, provider, model] = /^([^/]+)\/(.+)$/.exec(job.model ?? "") ?? [];
    if (turn?.usage.totalTokens && provider && model) {
      this.host.pi.appendUsage({
        kind: "subagent",
        provider,
        model,
        usage: structuredClone(turn.usage),
        note: job.agent,
      });
    }
    // A later step's answer stands for the steps before it.
    const previous = this.ledger.find("job", job.after);
    if (previous && !previous.delivered && job.state === "done")
      this.ledger.update("job", previous, { delivered: true });
  }

  /** A chain reports when it is over, so a step whose successor is still to run holds its result back. */
  #announce(job: Job, batchSize: number): void {
    const next = this.ledger.all("job").find(({ after }) => after === job.id);
    const previous = this.ledger.find("job", job.after);
    if (previous?.state === "done") this.delivery.post(previous, { batchSize });
    if (!(job.state === "done" && next && isActive(next)))
      this.delivery.post(job, { batchSize, quiet: job.state === "cancelled" });
  }
}

function cancelled(): Ending {
  return { state: "cancelled", preview: "It was stopped before it finished. hub send continues it." };
}
