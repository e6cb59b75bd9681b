import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Finding } from "../../kit/checks.ts";
import { messageAppender } from "../../kit/pi-internals/append-message.ts";
import { errorMessage, plural } from "../../kit/text.ts";
import { openSkill } from "./catalogue.ts";
import type { Loader } from "./loader.ts";

export function checkSkills({ catalogue }: Loader, ctx: ExtensionContext): Finding {
  try {
    const count = plural(catalogue.all().map(openSkill).length, "skill");
    if (messageAppender(ctx)) return { status: "PASS", evidence: `read ${count}` };
    return {
      status: "WARN",
      evidence: "after a compaction during a run, this Pi gets skills back one request late",
      remedy: "Update pi-rig.",
    };
  } catch (error) {
    return { status: "WARN", evidence: errorMessage(error), remedy: "Correct or remove the file." };
  }
}
