import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { plural } from "../kit/output/text.ts";
import type { Finding } from "../kit/owners/checks.ts";
import { findExtensions, findModelRuntime } from "../kit/pi-internals/extension-runner.ts";
import { loadRoles, problemsOf } from "./roles.ts";

export function checkRoles(ctx: ExtensionContext): Finding {
  const catalogue = loadRoles(ctx.cwd);
  const problems = problemsOf(catalogue);
  return problems.length === 0
    ? { status: "PASS", evidence: `read ${plural(catalogue.roles.size, "role")}` }
    : { status: "WARN", evidence: problems.join(" "), remedy: "Correct or remove the file." };
}

export function checkHost(ctx: ExtensionContext): Finding {
  const remedy = "Update pi-rig, or go back to the Pi that it last worked with.";
  if (!findExtensions(ctx))
    return { status: "ERROR", evidence: "other packages' gates cannot be reached, so no child can start", remedy };
  if (!findModelRuntime(ctx))
    return { status: "WARN", evidence: "children cannot use extensions' providers or --api-key", remedy };
  return { status: "PASS", evidence: "reached this Pi's models and its packages' gates" };
}
