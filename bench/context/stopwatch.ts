// A Pi extension: times each turn, from the first byte of a reply until the next request is ready.
import { writeFileSync } from "node:fs";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

export default function stopwatch(pi: ExtensionAPI): void {
  const times: number[] = [];
  let startedAt: number | undefined;
  pi.on("message_start", ({ message }) => {
    if (message.role === "assistant") startedAt = performance.now();
  });
  // Not at the request itself: Pi's own copying of the messages there would only add noise.
  pi.on("turn_start", () => {
    if (startedAt !== undefined) times.push(performance.now() - startedAt);
  });
  pi.on("agent_settled", () => writeFileSync("times.json", JSON.stringify(times)));
}
