import { existsSync } from "node:fs";
import { getDocsPath, getExamplesPath } from "@earendil-works/pi-coding-agent";
import type { Finding } from "../../kit/owners/checks.ts";

/** `basePrompt` is the system prompt before any extension has changed it. */
export function checkPiDocs(basePrompt: string): Finding {
  const rest = basePrompt.replace(/^<docs>\n.*?\n<\/docs>$/ms, "");
  if (rest.includes(getDocsPath()) && rest.includes(getExamplesPath())) {
    return {
      status: "WARN",
      evidence: "this Pi no longer keeps its documentation block in the docs section, so every request carries it",
      remedy: "Update pi-rig.",
    };
  }
  if (rest === basePrompt) {
    return {
      status: "SKIP",
      evidence: "the system prompt has no documentation block, so there is no pi-docs skill",
      remedy: "Expected with a prompt of your own. Otherwise update pi-rig.",
    };
  }
  return existsSync(getDocsPath())
    ? { status: "PASS", evidence: "Pi's documentation block was found, and is replaced by one line" }
    : { status: "WARN", evidence: `${getDocsPath()} is missing`, remedy: "Install Pi again." };
}
