// What happens to a set-up as a session starts: its servers connect, and what waits for the user is raised.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { errorMessage, oneLine } from "../../kit/output/text.ts";
import type { Kit } from "../../kit/owners/kit.ts";
import type { Dialect } from "../../kit/ports/set-up.ts";
import { say } from "../../kit/ui/say.ts";
import { piConfigOf, piNameOf } from "./servers.ts";
import type { SetUp } from "./set-up.ts";

export function startSetUp(pi: ExtensionAPI, kit: Kit, setUp: SetUp, ctx: ExtensionContext): void {
  connectServers(pi, setUp);
  setUp.onChange = (path) => {
    const notice = `A script of the hooks in ${oneLine(path)} has changed, so they are off. Review them with /rig trust.`;
    if (kit.lifetime.ctx) say(kit.lifetime.ctx, notice, "warning");
  };
  for (const lost of setUp.found.lostRules) {
    say(ctx, `${oneLine(lost)}. It may hold deny rules, so everything asks. Correct it, then run /reload.`, "warning");
  }
  if (setUp.found.hasGraveProblem) {
    say(ctx, "Parts of this set-up are not understood. /rig compat names them.", "warning");
  }
  if (setUp.awaitsTrust) {
    say(
      ctx,
      "This project's hooks, MCP servers or allow rules are off until you review them with /rig trust.",
      "warning",
    );
  }
  const waiting = (["claude", "codex"] as const).filter((dialect) => isToOffer(dialect, setUp));
  if (ctx.hasUI && waiting.length > 0) {
    kit.lifetime.background(async () => (await import("./offer.ts")).offerHome(kit, setUp, waiting));
  }
}

function isToOffer(dialect: Dialect, setUp: SetUp): boolean {
  const waits = setUp.found.pieces.some((piece) => piece.origin.dialect === dialect && setUp.stateOf(piece) === "home");
  return waits && !setUp.wasOffered(dialect);
}

function connectServers(pi: ExtensionAPI, setUp: SetUp): void {
  // Of one name, the strongest replaces the others whole.
  const servers = new Map(setUp.used("server").map((server) => [piNameOf(server).replaceAll("-", "_"), server]));
  for (const server of servers.values()) {
    try {
      pi.registerMcpServer(piNameOf(server), piConfigOf(server, setUp.project));
    } catch (error) {
      setUp.found.noteGrave(
        server.origin.path,
        `the server ${server.name}`,
        `${errorMessage(error).replace(/\.$/, "")}.`,
      );
    }
  }
}
