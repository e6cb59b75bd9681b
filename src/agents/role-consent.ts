import type { Approvals } from "../kit/owners/approvals.ts";
import { accept, isAccepted } from "../kit/settings/consent.ts";
import { globMatcher } from "../kit/storage/glob.ts";
import type { Role } from "./role.ts";

export interface ConsentRequest {
  approvals: Approvals;
  asker: string;
  restrictedPatterns: string[];
  signal?: AbortSignal;
}

/** Asks about a project's role once per content, and about a restricted role each time. Throws on anything but yes. */
export async function confirmRoles(tasks: { role: Role; task: string }[], request: ConsentRequest): Promise<void> {
  const confirm = async (title: string, body: string, withoutUI: string): Promise<void> => {
    const answer = await request.approvals.confirm({ asker: request.asker, title, body }, request.signal);
    if (answer === "no-ui") throw new Error(`Nobody could be asked: ${title} ${withoutUI} Nothing was started.`);
    if (answer === "no") throw new Error(`The user declined: ${title} Nothing was started.`);
  };
  for (const [role, group] of Map.groupBy(tasks, (task) => task.role)) {
    // Another agent's file is instructions, which apply at once; its hooks wait for /rig trust.
    if (role.source === "project" && !role.origin && !isAccepted(role.path, role.text)) {
      await confirm(`Use the project's role ${role.path}?`, role.text, "Accept it once in an interactive Pi.");
      await accept(role.path, role.text);
    }
    if (role.restricted || globMatcher(request.restrictedPatterns)(role.name)) {
      const body = group.map(({ task }) => task).join("\n\n");
      await confirm(`Start the restricted role ${role.name}?`, body, "Use another role.");
    }
  }
}
