import { getPromptCacheTtlMs } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { oneLine, plural } from "../../kit/output/text.ts";
import { BranchFollower } from "../branch.ts";
import { percent, short, sum } from "../format.ts";
import { CacheLog, type Request } from "./log.ts";

export function followCache({ modelRegistry }: ExtensionContext): BranchFollower<CacheLog> {
  return new BranchFollower(
    () =>
      new CacheLog((reply) => {
        const model = modelRegistry.find(reply.provider, reply.model);
        return model && getPromptCacheTtlMs(model, {});
      }),
  );
}

export function summaryLine({ totals, promptTokens }: CacheLog): string {
  const { cacheRead, cacheWrite, input, output } = totals;
  const tokens = `read ${short(cacheRead)}, written ${short(cacheWrite)}, uncached ${short(input)}, output ${short(output)}`;
  return `${percent(cacheRead, promptTokens)} hit over ${plural(totals.requests, "request")}: ${tokens}`;
}

export function requestLine({ number, promptTokens, cacheRead, missed, changes }: Request): string {
  const figures = `${`#${number}`.padStart(5)} ${short(promptTokens).padStart(7)} ${percent(cacheRead, promptTokens).padStart(4)}`;
  const cause = oneLine(changes.join(", ")) || "no change in the session; the provider or another extension";
  return missed > 0 ? `${figures}  missed ${short(missed)}: ${cause}` : `${figures}  hit`;
}

export function cacheReport(log: CacheLog): string {
  const { totals, recent } = log;
  if (totals.requests === 0) return "No request on this branch has reported its usage yet.";
  const misses = recent.filter(({ missed }) => missed > 0).length;
  const rate = percent(
    sum(recent, (request) => request.cacheRead),
    sum(recent, (request) => request.promptTokens),
  );
  return [
    `This branch: ${summaryLine(log)}`,
    totals.warmings > 0 && `Not counted: ${plural(totals.warmings, "cache warming")}`,
    totals.unreported > 0 && `Not counted: ${plural(totals.unreported, "request")} without usage`,
    recent.length > 0 &&
      totals.cacheRead + totals.cacheWrite === 0 &&
      "The provider has reported no caching at all. See /cache doctor.",
    recent.length > 0 && `Last ${plural(recent.length, "comparable request")}: ${rate} hit, ${misses} missed`,
    ...recent.map(requestLine),
  ]
    .filter(Boolean)
    .join("\n");
}
