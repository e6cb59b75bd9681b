// Ties the decisions to one Pi session.
import type { AssistantMessage, ToolResultMessage } from "@earendil-works/pi-ai";
import {
  type BeforeAgentStartEventResult,
  type BoundaryResult,
  calculateContextTokens,
  type ExtensionAPI,
  type ExtensionContext,
  estimateTokens,
  type SessionBoundaryDraft,
  type TurnEndEvent,
} from "@earendil-works/pi-coding-agent";
import { sessionWriter } from "../../kit/pi-internals/session-writes.ts";
import { modelName } from "../../kit/settings/models.ts";
import { readPrompt } from "../../kit/storage/paths.ts";
import { BranchFollower } from "../branch.ts";
import { cacheLifetimeMs, pricesOf } from "../prices.ts";
import { dueBatch } from "./cooling.ts";
import { History, NUDGE_TYPE } from "./history.ts";
import { type Change, RECORD_ENTRY } from "./items.ts";
import { dueNudge } from "./nudges.ts";
import { FILLING } from "./planner.ts";
import type { ContextSettings } from "./settings.ts";
import { readSlots, type Slots, slotFolders } from "./slots.ts";

const PI_RESERVE_TOKENS = 16_384;

type PiMethods = Pick<ExtensionAPI, "appendEntry" | "getSettings">;
type NudgeMessage = NonNullable<BeforeAgentStartEventResult["message"]>;

export class ContextWindow {
  readonly settings: ContextSettings;
  slots: Slots = { texts: {}, problems: [] };
  /** `/context compress` allows one attempt in manual mode. */
  mayCompactOnce = false;
  readonly #pi: PiMethods;
  #follower: { rules: string; branch: BranchFollower<History> } | undefined;

  constructor(pi: PiMethods, settings: ContextSettings) {
    this.#pi = pi;
    this.settings = settings;
  }

  history(ctx: ExtensionContext): History {
    const rules = JSON.stringify([this.settings.protectTools, this.settings.protectFiles]);
    if (this.#follower?.rules !== rules) {
      this.#follower = { rules, branch: new BranchFollower(() => new History(this.settings)) };
    }
    return this.#follower.branch.read(ctx.sessionManager);
  }

  /** The size at which Pi compacts. */
  limit({ model }: ExtensionContext): number {
    if (!model?.contextWindow) return Number.POSITIVE_INFINITY;
    const { compaction } = this.#pi.getSettings();
    const override = compaction?.modelOverrides?.[modelName(model)];
    const reserve = override?.reserveTokens ?? compaction?.reserveTokens ?? PI_RESERVE_TOKENS;
    return reserve < model.contextWindow ? model.contextWindow - reserve : model.contextWindow;
  }

  loadSlots(ctx: ExtensionContext): Slots {
    this.slots = readSlots(this.settings.customPrompts ? slotFolders(ctx) : []);
    return this.slots;
  }

  /** Writes changes so that they apply to the next request. */
  commit(ctx: ExtensionContext, changes: readonly Change[]): void {
    const session = sessionWriter(ctx);
    for (const { record, edits } of changes) {
      RECORD_ENTRY.append(this.#pi, record);
      for (const { targetId, replacement } of edits) session.appendContextEdit(targetId, replacement);
    }
  }

  /** The moment at which a cache that went cold while idle can be rewritten for free. */
  beforePrompt(ctx: ExtensionContext): BeforeAgentStartEventResult {
    const batch = this.#dueBatch(ctx, true);
    if (batch) this.commit(ctx, [batch]);
    return { message: this.#nudge(ctx, "prompt") };
  }

  /** Whether the turn that ends with `message`, which is not on the branch yet, may need {@link afterTurn}. */
  hasWorkAfter(message: AssistantMessage | ToolResultMessage, ctx: ExtensionContext): boolean {
    const history = this.history(ctx);
    if (message.role === "assistant") {
      const tokens = Math.max(history.tokens + estimateTokens(message), calculateContextTokens(message.usage));
      return message.stopReason !== "toolUse" && tokens >= this.limit(ctx) * FILLING;
    }
    const isLastResult = history.lastReply?.calls.every(({ id, result }) => result || id === message.toolCallId);
    if (!isLastResult) return false;
    if (history.tokens + estimateTokens(message) >= this.limit(ctx) * FILLING) return true;
    return Boolean(this.#dueBatch(ctx, true) ?? this.#nudge(ctx, "turn"));
  }

  afterTurn(event: Pick<TurnEndEvent, "entries" | "toolResults">, ctx: ExtensionContext): BoundaryResult | undefined {
    const willContinue = event.toolResults.length > 0;
    // After a final reply, the next prompt decides, and knows whether the cache has gone cold.
    const batch = this.#dueBatch(ctx, willContinue);
    const drafts = batch ? toDrafts(batch) : [];
    const nudge = willContinue && drafts.length === 0 && this.#nudge(ctx, "turn");
    if (nudge) drafts.push({ type: "custom_message", ...nudge });
    return drafts.length > 0 ? { entries: [...event.entries, ...drafts] } : undefined;
  }

  #dueBatch(ctx: ExtensionContext, isRequestNext: boolean): Change | undefined {
    const { model } = ctx;
    const history = this.history(ctx);
    const limit = this.limit(ctx);
    if (!model || !this.settings.autoCooling || !history.isEnabled) return undefined;
    // Past the limit, Pi would compact before the next prompt is seen.
    if (!isRequestNext && history.tokens < limit * FILLING) return undefined;
    return dueBatch(history, {
      prices: pricesOf(model, history.tokens),
      keepRecentTokens: this.settings.keepRecentTokens,
      isCold: history.ledger.isCold(Date.now(), cacheLifetimeMs(model)),
      limit,
    });
  }

  #nudge(ctx: ExtensionContext, moment: "prompt" | "turn"): NudgeMessage | undefined {
    const history = this.history(ctx);
    if (!this.settings.nudges || !history.isEnabled || history.isManual) return undefined;
    const kind = dueNudge(history, this.limit(ctx), moment);
    if (!kind) return undefined;
    const content = readPrompt(kind === "context-limit-nudge" ? "context/limit-nudge" : "context/nudge");
    return { customType: NUDGE_TYPE, content, display: false, details: { version: 1, kind } };
  }
}

function toDrafts({ record, edits }: Change): SessionBoundaryDraft[] {
  return [
    { type: "custom", customType: RECORD_ENTRY.type, data: record },
    ...edits.map((edit) => ({ type: "context_edit" as const, ...edit })),
  ];
}
