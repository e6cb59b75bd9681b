import type { Finding } from "../../kit/owners/checks.ts";
import type { Meter } from "./meter.ts";

export async function checkQuota(meter: Meter): Promise<Finding> {
  await meter.refresh();
  const problem = meter.reading?.problem;
  return problem
    ? { status: "WARN", evidence: `the usage request failed: ${problem}`, remedy: "/quota debug shows where it went." }
    : { status: "PASS", evidence: meter.summary() ?? "hidden" };
}
