import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { callerOf } from "../../kit/caller.ts";
import { present, type TextResult } from "../../kit/output/output.ts";
import type { Finding } from "../../kit/owners/checks.ts";
import type { Services } from "../services.ts";
import { curate } from "./curator.ts";
import { queriesOf, type SearchArgs } from "./queries.ts";
import { report } from "./report.ts";
import { PROVIDERS, search } from "./search.ts";
import { accountsOf, type SearchSettings } from "./settings.ts";

const NO_PROVIDER = "No provider in webSearch.providers has its URL or key.";
const ADD_ONE = 'Set one up, or add "duckduckgo", which needs neither.';

export async function runSearch(
  args: SearchArgs,
  settings: SearchSettings,
  services: Services,
  ctx: ExtensionContext,
): Promise<TextResult> {
  const accounts = accountsOf(settings);
  if (accounts.length === 0) throw new Error(`${NO_PROVIDER} ${ADD_ONE}`);
  const findings = await search(queriesOf(args), accounts, services);
  const hits = findings.answers.flatMap((answer) => answer.hits);
  if (!settings.curator || hits.length === 0) return present(report(findings, []));
  if (ctx.mode !== "tui" || callerOf(ctx).child) {
    return present(report(findings, ["Not curated: the user ticks results only for the main agent, in the terminal."]));
  }
  services.signal?.throwIfAborted();
  return present(report(findings, [], await curate(ctx, hits, services.signal)));
}

/** A real search would leave the machine and spend quota, so this checks the settings alone. */
export function checkSearch(settings: SearchSettings): Finding {
  const names = accountsOf(settings).map(({ id }) => PROVIDERS[id].name);
  if (names.length === 0) return { status: "ERROR", evidence: NO_PROVIDER, remedy: ADD_ONE };
  return { status: "PASS", evidence: `set up for ${names.join(", then ")}; no search was sent` };
}
