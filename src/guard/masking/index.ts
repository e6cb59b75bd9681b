import { lazy } from "../../kit/process/lazy.ts";
import type { GuardSession } from "../proposal.ts";

export function addMasking(host: GuardSession): void {
  const { pi, kit } = host;
  const masker = lazy(() => import("./results.ts").then(({ ResultMasker }) => new ResultMasker(host)));
  kit.ports.masking = { open: async () => (await import("./known.ts")).knownSecrets(kit.settings.cwd).mask() };
  kit.onCall("refuse", async (call) => (await import("./markers.ts")).refuseMarkers(call, kit.settings.cwd));
  kit.onResult("mask", async (call, result) => (await masker()).result(call, result));
  pi.on("tool_execution_update", async ({ toolName, partialResult }) => {
    // Our bash masks its output as it arrives.
    if (toolName !== "bash" || !kit.tools.get(toolName)) (await masker()).update(partialResult);
  });
}
