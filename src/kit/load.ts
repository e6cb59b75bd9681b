import type { ExtensionAPI, ExtensionContext, ExtensionFactory } from "@earendil-works/pi-coding-agent";
import type { AnyFeature } from "./feature.ts";
import { errorMessage } from "./output/text.ts";
import { createOwners, kitFor, type Owners } from "./owners/kit.ts";
import { findSessionFolder, rememberSessionFolder } from "./settings/session-folder.ts";
import { Settings } from "./settings/settings.ts";
import { say } from "./ui/say.ts";

const PRESENCE_CHANNEL = "pi-rig:present";

/** The Pi extension that sets up the features that are enabled for the session's project, in order. */
export function loadFeatures(features: readonly AnyFeature[]): ExtensionFactory {
  return async (pi) => {
    if (isAlreadyLoaded(pi)) return;
    const settings = new Settings(features, await findSessionFolder(pi));
    rememberSessionFolder(pi);
    pi.on("session_start", (_event, ctx) => {
      if (ctx.cwd !== settings.cwd) settings.load(ctx.cwd);
    });
    const owners = createOwners(pi, settings);
    for (const feature of features.filter(({ id }) => settings.isEnabled(id))) setUp(feature, pi, owners);
    pi.on("session_start", (_event, ctx) => {
      noteMisfits(owners);
      report(owners, ctx);
    });
  };
}

function setUp(feature: AnyFeature, pi: ExtensionAPI, owners: Owners): void {
  try {
    feature.setup(pi, kitFor(feature.id, owners), owners.settings.of(feature.id));
    owners.loaded.add(feature.id);
  } catch (error) {
    fail(feature, `pi-rig could not load "${feature.id}": ${errorMessage(error)}`, owners);
  }
}

function fail(feature: AnyFeature, failure: string, { failures, calls }: Owners): void {
  failures.set(feature.id, failure);
  const reason = `${failure} Tool calls are refused until it loads; run /rig doctor.`;
  if (feature.failsClosed) calls.onCall("refuse", () => ({ code: "not-loaded", reason }));
}

/** A program that embeds Pi can start a session in a folder that nothing told us of. */
function noteMisfits(owners: Owners): void {
  const { settings, loaded, failures } = owners;
  const missing = settings.features.filter(({ id }) => settings.isEnabled(id) && !loaded.has(id) && !failures.has(id));
  for (const feature of missing) {
    fail(feature, `pi-rig was loaded for another folder, without "${feature.id}". Run /reload.`, owners);
  }
}

function report({ settings, failures }: Owners, ctx: ExtensionContext): void {
  for (const failure of failures.values()) say(ctx, failure, "error");
  for (const { message } of settings.problems) say(ctx, message, "warning");
  if (settings.offByProject.length > 0) {
    say(
      ctx,
      `${settings.path("project")} switches off ${settings.offByProject.join(", ")} in this project.`,
      "warning",
    );
  }
  if (!settings.awaitsConsent) return;
  say(ctx, `Some settings in ${settings.path("project")} need your consent. Review them with /rig trust.`, "warning");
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
