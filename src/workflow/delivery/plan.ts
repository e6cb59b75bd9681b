// A change's plan files, and the user's acceptance of them.
import { createHash } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { errorMessage, plainText } from "../../kit/output/text.ts";
import type { Approvals } from "../../kit/owners/approvals.ts";
import { readUserFile } from "../../kit/settings/jsonc.ts";
import { type Change, saveChange } from "./project.ts";

const TEST_PLAN = "test-plan.md";
const PLAN_FILES = ["proposal.md", "design.md", "tasks.md", TEST_PLAN];
const SHOWN_LINES = 14;

/** The text of each file that there is, by its path in the change's folder. */
export type Plan = Map<string, string>;

export function readPlan(cwd: string, { folder }: Change): Plan {
  const specs = join(cwd, folder, "specs");
  const specFiles = existsSync(specs) ? readdirSync(specs, { recursive: true, encoding: "utf8" }) : [];
  const names = [...PLAN_FILES, ...specFiles.filter((name) => /\.md$/i.test(name)).map((name) => `specs/${name}`)];
  const plan: Plan = new Map();
  for (const name of names) {
    try {
      // As the user sees it, since its checks are run: no escapes, and no spaces that only look like one.
      const lines = plainText(readUserFile(join(cwd, folder, name)) ?? "")
        .replaceAll("\u00A0", " ")
        .split("\n");
      const text = lines
        .map((line) => line.trimEnd())
        .join("\n")
        .trim();
      if (text) plan.set(name, text);
    } catch (error) {
      throw new Error(`${folder}/${name} cannot be read: ${errorMessage(error)}.`);
    }
  }
  return plan;
}

/** Ticking a task off is progress, not a change of plan. */
function digests(plan: Plan): Record<string, string> {
  const unticked = (text: string): string => text.replace(/^([ \t]*(?:[-*+]|\d+[.)]) +)\[[xX]\]/gm, "$1[ ]");
  return Object.fromEntries(
    [...plan].map(([name, text]) => [name, createHash("sha256").update(unticked(text)).digest("hex")]),
  );
}

/** Why the plan is not ready to be accepted, if it is not. */
export function whyNotReady(plan: Plan, { folder }: Change): string | undefined {
  if (!plan.has(TEST_PLAN)) return `${folder}/${TEST_PLAN} is missing or empty`;
  const isBlocked = /^[#*_ -]*status[*_ ]*[:：][*_` ]*blocked\b/im.test(plan.get("proposal.md") ?? "");
  return isBlocked ? `${folder}/proposal.md says that it is BLOCKED` : undefined;
}

/** Why the user's acceptance does not cover the plan as it is now, if it does not. */
export function whyNotAccepted(plan: Plan, { accepted }: Change): string | undefined {
  if (!accepted) return "you have not accepted the plan";
  const now = digests(plan);
  const changed = Object.keys({ ...accepted, ...now }).filter((name) => accepted[name] !== now[name]);
  return changed.length > 0 ? `${changed.join(", ")} changed since you accepted the plan` : undefined;
}

/** The lines of the test plan's fences that are marked `checks`. */
export function checksIn(plan: Plan): string[] {
  const fences = plan.get(TEST_PLAN)?.matchAll(/^[ \t]*(`{3,}|~{3,})[\w \t]*\bchecks\n(.*?)^[ \t]*\1/gims) ?? [];
  return [...fences]
    .flatMap(([, , body = ""]) => body.replaceAll("\\\n", " ").split("\n"))
    .map((line) => line.trim().replace(/^\$ +/, ""))
    .filter((line) => line && !line.startsWith("#"));
}

export async function accept(cwd: string, change: Change, plan: Plan): Promise<Change> {
  const accepted = { ...change, accepted: digests(plan) };
  await saveChange(cwd, accepted);
  return accepted;
}

/** The change, with its plan accepted; asks if need be. `refuse` throws. */
export async function requireAccepted(
  { cwd, approvals, signal }: { cwd: string; approvals: Approvals; signal?: AbortSignal },
  change: Change,
  refuse: (why: string, remedy: string) => never,
): Promise<Change> {
  const plan = readPlan(cwd, change);
  const notReady = whyNotReady(plan, change);
  if (notReady) refuse(notReady, "Finish the plan with /define");
  const why = whyNotAccepted(plan, change);
  if (!why) return change;
  const lines = (plan.get(TEST_PLAN) ?? "").split("\n").filter(Boolean);
  const missing = PLAN_FILES.filter((name) => !plan.has(name));
  const body = [
    `${change.folder}/${TEST_PLAN}:`,
    ...lines.slice(0, SHOWN_LINES),
    ...(lines.length > SHOWN_LINES
      ? ["… (open the file for the rest)", `Checks: ${checksIn(plan).join("; ") || "none"}`]
      : []),
    ...(missing.length > 0 ? [`Not written: ${missing.join(", ")}`] : []),
  ];
  const choices = [
    { id: "accept", label: "Accept the plan and go on" },
    { id: "no", label: "Not now" },
  ];
  const answer = await approvals.ask({ asker: change.id, title: `${why}.`, body: body.join("\n"), choices }, signal);
  if (answer.status !== "answered" || answer.choice !== "accept") refuse(why, "Read it and run /workflow accept");
  if (whyNotAccepted(readPlan(cwd, change), { ...change, accepted: digests(plan) })) {
    refuse("the plan changed while the question was open", "Try again");
  }
  return accept(cwd, change, plan);
}
