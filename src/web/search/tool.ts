import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { callerOf } from "../../kit/caller.ts";
import { present, type TextResult } from "../../kit/output/output.ts";
import { accountsOf, lackingLogins } from "./accounts.ts";
import type { SearchServices } from "./channel.ts";
import { ADD_ONE, NO_PROVIDER } from "./check.ts";
import { curate } from "./curator.ts";
import { queriesOf, type SearchArgs } from "./queries.ts";
import { report } from "./report.ts";
import { search } from "./search.ts";
import type { SearchSettings } from "./settings.ts";

export async function runSearch(
  args: SearchArgs,
  settings: SearchSettings,
  services: SearchServices,
  ctx: ExtensionContext,
): Promise<TextResult> {
  const accounts = accountsOf(settings, services.models);
  const lacking = lackingLogins(settings, accounts);
  if (accounts.length === 0) throw new Error([NO_PROVIDER, ...lacking, ADD_ONE].join(" "));
  const findings = await search(queriesOf(args), accounts, services);
  findings.failures.push(...lacking);
  const hits = findings.answers.flatMap((answer) => answer.hits);
  if (!settings.curator || hits.length === 0) return present(report(findings, []));
  if (ctx.mode !== "tui" || callerOf(ctx).child) {
    return present(report(findings, ["Not curated: the user ticks results only for the main agent, in the terminal."]));
  }
  services.signal?.throwIfAborted();
  return present(report(findings, [], await curate(ctx, hits, services.signal)));
}
