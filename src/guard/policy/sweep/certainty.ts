/** Whether a command gets to a file, or prints from it. */
export type Certainty = "yes" | "maybe" | "no";

export function weakest(...all: Certainty[]): Certainty {
  if (all.includes("no")) return "no";
  return all.includes("maybe") ? "maybe" : "yes";
}
