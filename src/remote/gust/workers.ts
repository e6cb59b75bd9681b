import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { clip, errorMessage, oneLine } from "../../kit/output/text.ts";
import type { Kit } from "../../kit/owners/kit.ts";
import type { AgentsPort } from "../../kit/ports/agents.ts";
import { modelName } from "../../kit/settings/models.ts";
import { readPrompt } from "../../kit/storage/paths.ts";
import { type GustClient, UsageError } from "./client.ts";
import type { GustSettings } from "./index.ts";
import { awaitsWorker, humanReplies, type Thread } from "./threads.ts";

const RETRY_MS = 2000;
const SAMPLE_MS = 200;
const MAX_LOG_ENTRIES = 500;
const MAX_FIELD_CHARS = 8000;
const MAX_MESSAGES = 30;
const QUESTION = /^[\s*_#]*QUESTION[*_]*:[*_]*/i;

export interface Worker {
  /** Its name in `/agents`. */
  agent: string;
  thread: Thread;
  state: "queued" | "working" | "in review" | "replied" | "resolved" | "failed" | "stopped";
  log: string[];
}

/** One round of `/gust process`, until it is stopped. */
interface Run {
  agents: AgentsPort;
  signal: AbortSignal;
  /** How many human replies each thread had when a worker last took it. */
  answered: Map<string, number>;
  queue: Thread[];
  isWorking: boolean;
}

/** Watches Gust, and gives each waiting thread to its own child agent, one at a time. */
export class Workers {
  readonly byThread = new Map<string, Worker>();
  readonly #kit: Kit;
  readonly #client: GustClient;
  readonly #settings: GustSettings;
  #stopper: AbortController | undefined;

  constructor(kit: Kit, client: GustClient, settings: GustSettings) {
    this.#kit = kit;
    this.#client = client;
    this.#settings = settings;
  }

  get isOn(): boolean {
    return this.#stopper !== undefined;
  }

  async start(): Promise<void> {
    const { ports, lifetime } = this.#kit;
    if (!ports.agents) throw new Error("Gust's workers are child agents. Switch agents on in /rig.");
    // Fails now, with the reason, if Gust cannot be reached.
    await this.#client.list();
    if (this.#stopper) return;
    this.#stopper = new AbortController();
    const signal = AbortSignal.any([this.#stopper.signal, lifetime.signal]);
    // A thread can end with a worker's post and still hold a reply that none has finished.
    const unfinished = [...this.byThread].filter(([, { state }]) => state === "failed" || state === "stopped");
    const answered = new Map(unfinished.map(([id]) => [id, -1]));
    const run: Run = { agents: ports.agents, signal, answered, queue: [], isWorking: false };
    lifetime.ctx?.ui.setStatus("rig:gust", "gust");
    lifetime.background(() => this.#watch(run));
  }

  stop(): void {
    this.#stopper?.abort();
    this.#stopper = undefined;
    for (const worker of this.byThread.values()) if (worker.state === "queued") worker.state = "stopped";
    this.#kit.lifetime.ctx?.ui.setStatus("rig:gust", undefined);
  }

  async #watch(run: Run): Promise<void> {
    const { signal } = run;
    let cursor = "0";
    let canWatch = true;
    let isLost = false;
    while (!signal.aborted) {
      const since = cursor;
      try {
        const snapshot = canWatch
          ? await this.#client.watch(cursor, signal)
          : { cursor, threads: await this.#client.list(signal) };
        cursor = snapshot.cursor;
        isLost = false;
        this.#enqueue(run, snapshot.threads);
      } catch (error) {
        if (signal.aborted) return;
        if (error instanceof UsageError && canWatch) canWatch = false;
        else if (!isLost) this.#notify(`${errorMessage(error)} Trying again until /gust process stop.`, "warning");
        // A Gust that comes back is a new one.
        cursor = "0";
        isLost = true;
      }
      if (cursor === since || isLost) await sleep(RETRY_MS, undefined, { signal, ref: false }).catch(() => {});
    }
  }

  #enqueue(run: Run, threads: Thread[]): void {
    run.queue = threads.filter((thread) => awaitsWorker(thread, run.answered.get(thread.id)));
    const waiting = new Set(run.queue.map((thread) => this.#workerFor(thread)));
    for (const worker of this.byThread.values()) {
      if (waiting.has(worker) && worker.state !== "working") worker.state = "queued";
      else if (worker.state === "queued") worker.state = "stopped";
    }
    if (run.isWorking) return;
    run.isWorking = true;
    this.#kit.lifetime.background(async () => {
      for (let next = run.queue.shift(); next && !run.signal.aborted; next = run.queue.shift()) {
        if (awaitsWorker(next, run.answered.get(next.id))) await this.#work(run, next);
      }
      run.isWorking = false;
    });
  }

  async #work(run: Run, waiting: Thread): Promise<void> {
    const worker = this.#workerFor(waiting);
    const { agents, answered, signal } = run;
    const stopSampling = this.#kit.lifetime.every(SAMPLE_MS, () =>
      note(worker, agents.list().find(({ id }) => id === worker.agent)?.action),
    );
    try {
      worker.state = "working";
      answered.set(waiting.id, humanReplies(waiting));
      const thread = await this.#client.mark(waiting.id, "seen");
      answered.set(thread.id, humanReplies(thread));
      note(worker, `Asked: ${thread.messages?.findLast(({ author }) => author === "human")?.text ?? thread.text}`);
      const chat = this.#kit.lifetime.ctx?.model;
      const model = this.#settings.model || (chat && modelName(chat));
      const task = readPrompt("remote/gust-worker", { folder: this.#client.folder, thread: quoted(thread) });
      const { succeeded, text } = await agents.run({ name: worker.agent, task, model, signal });
      if (!succeeded) throw new Error(text);
      note(worker, `Answered: ${text}`);
      worker.state = await this.#report(thread, text).catch((error: unknown) => {
        throw new Error(`its answer was not posted, but /agents has it. ${errorMessage(error)}`);
      });
    } catch (error) {
      worker.state = signal.aborted ? "stopped" : "failed";
      note(worker, errorMessage(error));
      const remedy = "Reply in the thread, or stop and start /gust process, to try again.";
      if (!signal.aborted) this.#notify(`Gust thread ${waiting.id} failed: ${errorMessage(error)} ${remedy}`, "error");
    } finally {
      stopSampling();
    }
  }

  /** Only a human resolves a thread, and one that has had a reply meanwhile is not ready for review. */
  async #report(taken: Thread, answer: string): Promise<Worker["state"]> {
    const now = (await this.#client.list()).find(({ id }) => id === taken.id);
    if (!now || now.state === "done") return "resolved";
    const isReady = !QUESTION.test(answer) && humanReplies(now) === humanReplies(taken);
    await this.#client.post(taken.id, answer.replace(QUESTION, ""), isReady ? "review" : "agent");
    return isReady ? "in review" : "replied";
  }

  #workerFor(thread: Thread): Worker {
    const hash = createHash("sha256").update(`${this.#client.folder}\n${thread.id}`).digest("hex");
    const fresh: Worker = { agent: `gust-${hash.slice(0, 8)}`, thread, state: "queued", log: [] };
    const worker = this.byThread.get(thread.id) ?? fresh;
    this.byThread.set(thread.id, worker);
    return worker;
  }

  #notify(text: string, level: "warning" | "error"): void {
    this.#kit.lifetime.ctx?.ui.notify(clip(oneLine(text), 600), level);
  }
}

function note({ log }: Worker, text: string | undefined): void {
  const entry = clip(oneLine(text ?? ""), 1000);
  if (entry && entry !== log.at(-1) && log.push(entry) > MAX_LOG_ENTRIES) log.shift();
}

/** One line of JSON, so that nothing in it can pass for the text around it. */
function quoted({ path, text, html, locator, messages }: Thread): string {
  const replies = messages?.slice(-MAX_MESSAGES).map((message) => ({ author: message.author, text: message.text }));
  return JSON.stringify({ page: path, locator, html, comment: text, replies }, (_key, value: unknown) =>
    typeof value === "string" ? clip(value, MAX_FIELD_CHARS) : value,
  );
}
