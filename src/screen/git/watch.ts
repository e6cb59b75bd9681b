import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { mayChangeFiles } from "../../kit/effects.ts";
import type { Call } from "../../kit/owners/calls.ts";
import type { Kit } from "../../kit/owners/kit.ts";
import type { Lifetime } from "../../kit/owners/lifetime.ts";

/** Lets start-up, or the request that follows a tool, go first. */
const SETTLE_MS = 400;
const THROTTLE_MS = 1500;
const SHELL_POLL_MS = 300;

/** Returns a function that asks for `work`: one run at a time, a gap between runs, and no request lost. */
export function throttled(lifetime: Lifetime, gapMs: number, work: () => Promise<void>): () => void {
  let isBusy = false;
  let isWanted = false;
  let startedAt = Number.NEGATIVE_INFINITY;
  const request = (): void => {
    isWanted = true;
    if (isBusy || lifetime.signal.aborted) return;
    isBusy = true;
    lifetime.after(Math.max(SETTLE_MS, startedAt + gapMs - performance.now()), async () => {
      isWanted = false;
      startedAt = performance.now();
      await work().finally(() => {
        isBusy = false;
        if (isWanted) request();
      });
    });
  };
  return request;
}

/** Runs `work` now, and whenever something in the session may have changed files. Returns a way to ask for more. */
export function watchWorkTree(pi: ExtensionAPI, kit: Kit, work: () => Promise<void>): () => void {
  const { lifetime } = kit;
  const request = throttled(lifetime, THROTTLE_MS, work);
  pi.on("agent_end", request);
  pi.on("session_tree", request);
  // What a tool changes on its way, as a language server's fix does, is not among the effects of its result.
  const afterChange = ({ effects }: Call): undefined => void (mayChangeFiles(effects) && request());
  kit.onCall("allowed", (call) => (call.origin === "rig" ? afterChange(call) : undefined));
  kit.onResult("allowed", afterChange);
  let stopWaiting: (() => void) | undefined;
  // No event marks the end of a `!` command, but it then adds an entry.
  pi.on("user_bash", (_event, { sessionManager }) => {
    const leaf = sessionManager.getLeafId();
    stopWaiting?.();
    stopWaiting = lifetime.every(SHELL_POLL_MS, () => {
      if (sessionManager.getLeafId() === leaf) return;
      stopWaiting?.();
      request();
    });
  });
  request();
  return request;
}
