// `/session` and `/events`: Pi's own entries and events, for programs.
import type { ServerResponse } from "node:http";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Channel } from "./channel.ts";

const MAX_EVENT_BYTES = 256_000;
const MAX_QUEUED = 32;
const CHUNK_CHARS = 64_000;

export class EventStream {
  #seq = 0;
  #sessionId = "";
  /** How many events each client has been sent since it last kept up. */
  readonly #backlogs = new Map<Channel, number>();

  get size(): number {
    return this.#backlogs.size;
  }

  /** The session as it is now, as pieces of JSON that are made only as they are taken. */
  snapshot(ctx: ExtensionContext): Iterable<string> {
    const session = ctx.sessionManager;
    const entries = session.getBranch();
    const head = JSON.stringify({
      version: 1,
      seq: this.#seq,
      sessionId: session.getSessionId(),
      branchId: session.getLeafId(),
      cwd: ctx.cwd,
      name: session.getSessionName() ?? null,
      busy: !ctx.isIdle(),
    });
    return (function* () {
      let chunk = `${head.slice(0, -1)},"entries":[`;
      for (const [index, entry] of entries.entries()) {
        chunk += `${index > 0 ? "," : ""}${JSON.stringify(entry)}`;
        if (chunk.length < CHUNK_CHARS) continue;
        yield chunk;
        chunk = "";
      }
      yield `${chunk}]}`;
    })();
  }

  add(response: ServerResponse, ctx: ExtensionContext): void {
    const channel: Channel = new Channel(response, {
      drained: () => {
        const hasMissed = (this.#backlogs.get(channel) ?? 0) > MAX_QUEUED;
        this.#backlogs.set(channel, 0);
        if (hasMissed) channel.send("resync", this.#envelope("resync", { reason: "slow_client" }), this.#seq);
      },
      closed: () => this.#backlogs.delete(channel),
    });
    this.#backlogs.set(channel, 0);
    let json = "";
    for (const chunk of this.snapshot(ctx)) {
      json += chunk;
      if (Buffer.byteLength(json) > MAX_EVENT_BYTES) break;
    }
    if (Buffer.byteLength(json) <= MAX_EVENT_BYTES) channel.send("snapshot", json, this.#seq);
    else channel.send("snapshot_omitted", this.#envelope("snapshot_omitted", {}), this.#seq);
  }

  rebind(sessionId: string): void {
    this.#sessionId = sessionId;
    this.publish("session_change", { reason: "rebind" });
    this.publish("resync", { reason: "rebind" });
  }

  publish(kind: string, data: object): void {
    this.#seq++;
    if (this.#backlogs.size === 0) return;
    const whole = this.#envelope(kind, data);
    const fits = Buffer.byteLength(whole) <= MAX_EVENT_BYTES;
    const json = fits ? whole : this.#envelope("resync", { reason: "event_too_large" });
    for (const [channel, earlier] of this.#backlogs) {
      const backlog = channel.isReady ? 0 : earlier + 1;
      this.#backlogs.set(channel, backlog);
      if (backlog <= MAX_QUEUED) channel.send(fits ? kind : "resync", json, this.#seq);
    }
  }

  #envelope(kind: string, data: object): string {
    return JSON.stringify({ seq: this.#seq, sessionId: this.#sessionId, kind, data });
  }
}
