import type { EventBus } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../../kit/output/text.ts";

/** `hub:user-wait:` keeps the list of what waits for the user. */
export function trackWaits(events: EventBus): void {
  const waits = new Map<string, Record<string, unknown>>();
  for (const operation of ["set", "clear"]) {
    events.on(`hub:user-wait:${operation}`, (wait) => {
      if (!isRecord(wait) || typeof wait.id !== "string" || typeof wait.owner !== "string") return;
      const key = `${wait.owner}\0${wait.id}`;
      const wasActive = waits.size > 0;
      if (operation === "set") waits.set(key, wait);
      else waits.delete(key);
      const active = waits.size > 0;
      events.emit("hub:user-wait:ack", { id: wait.id, owner: wait.owner, operation });
      events.emit("hub:user-wait:changed", { active, count: waits.size, waits: [...waits.values()] });
      if (active !== wasActive) events.emit("herdr:blocked", { active, label: wait.label });
    });
  }
}
