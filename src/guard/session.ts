import type { Judge } from "./proposal.ts";

/** The sandbox outlives `/new`. Through this it finds the gate of the Pi session that runs now. */
export const session: { gate(): Promise<Judge> } = {
  gate: () => Promise.reject(new Error("No Pi session is running.")),
};
