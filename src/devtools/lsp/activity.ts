import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { type MessageConnection, MessageType, type ShowMessageParams } from "vscode-languageserver-protocol/node";
import { clip, isRecord, oneLine } from "../../kit/output/text.ts";
import type { Traits } from "./traits.ts";

interface RustStatus {
  health: "ok" | "warning" | "error";
  quiescent: boolean;
  message?: string;
}

/** One stage of loading ends a moment before the next begins. */
const QUIET_MS = 300;

/** What a server says that it is doing, and what it says has gone wrong. */
export class Activity {
  readonly #events = new EventEmitter().setMaxListeners(0);
  readonly #titles = new Map<unknown, string>();
  #isLoading: boolean;
  #changedAt = 0;
  #health: string | undefined;
  #complaint: string | undefined;
  buildsBegun = 0;

  constructor(rpc: MessageConnection, { announcesReady = false, build }: Traits) {
    this.#isLoading = announcesReady;
    rpc.onUnhandledProgress(({ token, value }) => {
      if (!isRecord(value) || value.kind === "report") return;
      if (value.kind === "begin") this.#titles.set(token, String(value.title));
      else this.#titles.delete(token);
      if (value.kind === "begin" && build && String(token).includes(build.token)) {
        this.buildsBegun++;
        this.#complaint = undefined;
      }
      this.#changed();
    });
    rpc.onNotification("experimental/serverStatus", ({ health, quiescent, message }: RustStatus) => {
      this.#isLoading = !quiescent;
      this.#health = health === "ok" ? undefined : withoutHarmless(message ?? health);
      this.#changed();
    });
    // From jdtls.
    rpc.onNotification("language/status", ({ type, message }: { type: string; message: string }) => {
      if (type === "Error") this.#health = message;
      if (type === "ServiceReady" || type === "Error") this.#isLoading = false;
      this.#changed();
    });
    const hear = ({ type, message }: ShowMessageParams): void => {
      // A build that cannot run is only a warning.
      if (type === MessageType.Error || (build && type === MessageType.Warning)) this.#complaint = message;
    };
    rpc.onNotification("window/showMessage", hear);
    rpc.onRequest("window/showMessageRequest", (params: ShowMessageParams) => {
      hear(params);
      return null;
    });
  }

  get busyWith(): string | undefined {
    const [title] = this.#titles.values();
    if (title !== undefined) return clip(oneLine(title), 200);
    return this.#isLoading ? "loading the project" : undefined;
  }

  get trouble(): string | undefined {
    const said = this.#health ?? this.#complaint;
    return said && clip(oneLine(said), 500);
  }

  /** Returns when the condition holds or the signal aborts, and says which. */
  async until(condition: () => boolean, signal: AbortSignal): Promise<boolean> {
    while (!condition() && !signal.aborted) await once(this.#events, "change", { signal }).catch(() => {});
    return condition();
  }

  /** Returns when the server has been idle for a moment, or the signal aborts. */
  async idle(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      await this.until(() => this.busyWith === undefined, signal);
      const remaining = this.#changedAt + QUIET_MS - Date.now();
      if (remaining <= 0) return;
      await sleep(remaining, undefined, { signal }).catch(() => {});
    }
  }

  #changed(): void {
    this.#changedAt = Date.now();
    this.#events.emit("change");
  }
}

/** Offline, rust-analyzer cannot fetch what the standard library is built from, and does well without. */
function withoutHarmless(message: string): string | undefined {
  const complaints = message.split(/\n\n(?=[A-Z])(?!Caused by)/);
  return complaints.filter((complaint) => !complaint.includes("with dependencies for sysroot")).join(" ") || undefined;
}
