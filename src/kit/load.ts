import type { ExtensionAPI, ExtensionFactory } from "@earendil-works/pi-coding-agent";
import type { AnyFeature } from "./feature.ts";
import { createOwners, kitFor } from "./kit.ts";
import { say } from "./say.ts";
import { Settings } from "./settings/settings.ts";
import { errorMessage } from "./text.ts";

const PRESENCE_CHANNEL = "pi-rig:present";

/** The Pi extension that sets up the enabled features, in order. */
export function loadFeatures(features: readonly AnyFeature[]): ExtensionFactory {
  return (pi) => {
    if (isAlreadyLoaded(pi)) return;
    const settings = new Settings(features, process.cwd());
    // A resumed session may belong to another folder.
    pi.on("session_start", (_event, ctx) => {
      if (ctx.cwd !== settings.cwd) settings.load(ctx.cwd);
    });
    const owners = createOwners(pi, settings);

    for (const feature of features.filter(({ id }) => settings.isEnabled(id))) {
      try {
        feature.setup(pi, kitFor(feature.id, owners), settings.of(feature.id));
      } catch (error) {
        const failure = `pi-rig could not load "${feature.id}": ${errorMessage(error)}`;
        owners.failures.set(feature.id, failure);
        const reason = `${failure} Tool calls are refused until it loads; run /rig doctor.`;
        if (feature.failsClosed) pi.on("tool_call", () => ({ block: true, reason }));
      }
    }

    pi.on("session_start", (_event, ctx) => {
      for (const failure of owners.failures.values()) say(ctx, failure, "error");
      for (const { message } of settings.problems) say(ctx, message, "warning");
      if (settings.awaitsConsent) {
        say(
          ctx,
          `Some settings in ${settings.path("project")} need your consent. Review them with /rig trust.`,
          "warning",
        );
      }
    });
  };
}

/** An installed copy and a checkout given with `-e` can meet in one Pi; the first one stays. */
function isAlreadyLoaded(pi: ExtensionAPI): boolean {
  let answered = false;
  pi.events.emit(PRESENCE_CHANNEL, () => {
    answered = true;
  });
  if (!answered) pi.events.on(PRESENCE_CHANNEL, (answer) => typeof answer === "function" && answer());
  return answered;
}
