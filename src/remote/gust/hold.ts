import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { errorMessage } from "../../kit/output/text.ts";
import type { GustClient } from "./client.ts";

/** Pauses Gust's reloads while the agent works, so that the page never shows half a change. */
export class Hold {
  readonly client: GustClient;
  readonly #releases: (() => void)[];
  /** A pause that the user made is theirs to end. */
  #hasPaused = false;

  constructor(pi: ExtensionAPI, client: GustClient) {
    this.client = client;
    const warning = (work: () => Promise<void>) => (_event: unknown, ctx: ExtensionContext) =>
      work().catch((error: unknown) => ctx.ui.notify(`/gust hold: ${errorMessage(error)}`, "warning"));
    const pause = warning(() => this.pause());
    const resume = warning(() => this.#resume());
    this.#releases = [pi.on("agent_start", pause), pi.on("agent_settled", resume), pi.on("session_shutdown", resume)];
  }

  async pause(): Promise<void> {
    if (this.#hasPaused || !/^auto_reload: *active/m.test(await this.client.ctl(["status"]))) return;
    await this.client.ctl(["pause"]);
    this.#hasPaused = true;
  }

  async end(): Promise<void> {
    for (const release of this.#releases) release();
    await this.#resume();
  }

  async #resume(): Promise<void> {
    if (!this.#hasPaused) return;
    this.#hasPaused = false;
    await this.client.ctl(["resume"]);
  }
}
