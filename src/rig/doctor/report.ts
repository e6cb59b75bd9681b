import { once } from "node:events";
import type { ExtensionContext, Theme, ThemeColor } from "@earendil-works/pi-coding-agent";
import { errorMessage, oneLine } from "../../kit/output/text.ts";
import type { Check, Finding } from "../../kit/owners/checks.ts";

type Status = Finding["status"];
type Result = { id: string } & Finding;

export interface Report {
  schemaVersion: 1;
  /** The worst result. A skipped optional part does not count against it. */
  status: Exclude<Status, "SKIP">;
  results: Result[];
}

const CHECK_LIMIT_MS = 30_000;
const COLOURS: Record<Status, ThemeColor> = {
  PASS: "success",
  SKIP: "muted",
  WARN: "warning",
  UNVERIFIED: "warning",
  ERROR: "error",
};

export async function runChecks(
  checks: Check[],
  ctx: ExtensionContext,
  ended: AbortSignal,
  isOnline = false,
): Promise<Report> {
  const results = await Promise.all(
    checks.map(async (check) => ({ id: check.id, ...(await probe(check, ctx, ended, isOnline)) })),
  );
  const worst = (["ERROR", "WARN", "UNVERIFIED"] as const).find((bad) => results.some(({ status }) => status === bad));
  return { schemaVersion: 1, status: worst ?? "PASS", results };
}

async function probe(check: Check, ctx: ExtensionContext, ended: AbortSignal, isOnline: boolean): Promise<Finding> {
  const limitMs = (isOnline && check.onlineLimitMs) || CHECK_LIMIT_MS;
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), limitMs);
  const signal = AbortSignal.any([ended, limit.signal]);
  const unanswered: Finding = {
    status: "UNVERIFIED",
    evidence: `no answer within ${limitMs / 1000} s`,
    remedy: "Run the doctor again when the machine is less busy.",
  };
  try {
    return await Promise.race([once(signal, "abort").then(() => unanswered), check.run(ctx, signal, isOnline)]);
  } catch (error) {
    return {
      status: "ERROR",
      evidence: errorMessage(error),
      remedy: "Mend that cause, or switch the feature off in /rig.",
    };
  } finally {
    clearTimeout(timer);
  }
}

export function formatReport({ status, results }: Report, theme?: Theme): string {
  const paint = (colour: ThemeColor, text: string): string => theme?.fg(colour, text) ?? text;
  const statusWidth = Math.max(...results.map((result) => result.status.length));
  const idWidth = Math.max(...results.map(({ id }) => id.length));
  const lines = results.flatMap((result) => [
    `${paint(COLOURS[result.status], result.status.padEnd(statusWidth))}  ${paint("text", result.id.padEnd(idWidth))}  ${paint("muted", oneLine(result.evidence))}`,
    ...(result.status === "PASS" ? [] : [paint("text", `${" ".repeat(statusWidth + 2)}→ ${oneLine(result.remedy)}`)]),
  ]);
  const counts = Object.entries(Object.groupBy(results, (result) => result.status)).map(
    ([name, group]) => `${group.length} ${name}`,
  );
  return [...lines, "", paint(COLOURS[status], `${status}: ${counts.join(", ")}`)].join("\n");
}
