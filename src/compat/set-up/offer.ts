// Offers the set-up in the user's home folder, once.
import type { Kit } from "../../kit/owners/kit.ts";
import type { Dialect } from "../../kit/ports/set-up.ts";
import { AGENT_NAMES } from "../places.ts";
import { summaryOf } from "./report.ts";
import type { SetUp } from "./set-up.ts";
import { recordOffer } from "./trust.ts";

export async function offerHome(kit: Kit, setUp: SetUp, dialects: Dialect[]): Promise<void> {
  const waiting = setUp.found.pieces.filter((piece) => setUp.stateOf(piece) === "home");
  const names = dialects.map((dialect) => AGENT_NAMES[dialect]).join(" and ");
  const answer = await kit.approvals.ask({
    asker: "pi-rig",
    title: `Use your ${names} set-up in Pi? It is read where it lies, and its hooks and servers run with your rights.`,
    body: summaryOf(waiting.filter(({ origin }) => dialects.includes(origin.dialect))),
    choices: [
      { id: "yes", label: "Yes, in every project" },
      { id: "no", label: "No; /rig compat on changes that later" },
    ],
  });
  const { ctx } = kit.lifetime;
  // A question that closed with the session was not seen.
  if (!ctx || answer.status === "no-ui") return;
  await recordOffer(dialects);
  if (answer.status === "answered" && answer.choice === "yes") {
    await kit.commands.dispatch(`rig compat on ${dialects.join(" ")}`, ctx);
  }
}
