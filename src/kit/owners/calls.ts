// The one path of every call, whoever makes it: the model, another tool, a child agent, or the rig for the user.
import type {
  ExtensionAPI,
  ExtensionContext,
  ToolCallEvent,
  ToolCallEventResult,
  ToolResultEvent,
  ToolResultEventResult,
} from "@earendil-works/pi-coding-agent";
import { type CallRequest, callerOf, type Refusal, type Verdict } from "../caller.ts";
import type { Effect } from "../effects.ts";
import { errorMessage } from "../output/text.ts";
import type { Lifetime } from "./lifetime.ts";
import { pointToUseTool } from "./rare-calls.ts";
import type { Tools } from "./tools.ts";

/** Change its input; run the user's hooks; turn it down whatever the policy; decide and ask; prepare for the run. */
const CALL_PHASES = ["rewrite", "hook", "refuse", "guard", "allowed", "mask"] as const;
/** Replace it; turn it down; leave out what is closed; run the user's hooks; add to it; mask the secrets in all that. */
const RESULT_PHASES = ["rewrite", "refuse", "guard", "hook", "allowed", "mask"] as const;

/** The code of a refusal whose step has changed the input too late for those before it. The call starts over, once. */
export const START_OVER = "start-over";

export type Phase = (typeof CALL_PHASES)[number];
type Input = Record<string, unknown>;

/** The same object reaches every step, those of its result too, so it can key a `WeakMap`. */
export interface Call extends CallRequest {
  /** `tool` has a result. `rig` is something that a running tool, or a slash command, is about to do. */
  origin: "tool" | "rig";
  /** A `rewrite` or `hook` step changes it in place. */
  input: Input;
  effects: Effect[];
  /** The call of the tool that made this one. */
  parentId?: string;
  /** The session of the agent that called the tool; the main one when the origin is `rig`. */
  ctx: ExtensionContext;
}

export type Result = Pick<ToolResultEvent, "content" | "details" | "structuredContent" | "isError">;

/** The first refusal ends the call, and so does a step that throws. */
export type CallStep = (call: Call) => Refusal | undefined | Promise<Refusal | undefined>;
/** Returns the parts of the result that it replaces. */
export type ResultStep = (
  call: Call,
  result: Result,
) => Partial<Result> | undefined | Promise<Partial<Result> | undefined>;

/** Other packages' handlers, for a session in which Pi does not run them. */
export interface OtherPackages {
  onCall(event: ToolCallEvent, ctx: ExtensionContext): Promise<ToolCallEventResult | undefined>;
  onResult(event: ToolResultEvent, ctx: ExtensionContext): Promise<ToolResultEventResult | undefined>;
}

export class Calls {
  readonly #pi: ExtensionAPI;
  readonly #tools: Tools;
  readonly #lifetime: Lifetime;
  readonly #callSteps: { phase: Phase; step: CallStep }[] = [];
  readonly #resultSteps: { phase: Phase; feature: string; step: ResultStep }[] = [];
  readonly #sessionSetUps: ((pi: ExtensionAPI) => void)[] = [];
  /** By its input, which Pi hands on unchanged. Call ids can repeat, between agents and between replies. */
  readonly #admitted = new WeakMap<object, { call: Call; inputText: string }>();

  constructor(pi: ExtensionAPI, tools: Tools, lifetime: Lifetime) {
    this.#pi = pi;
    this.#tools = tools;
    this.#lifetime = lifetime;
    this.serve(pi);
  }

  onCall(phase: Phase, step: CallStep): void {
    this.#callSteps.push({ phase, step });
  }

  onResult(feature: string, phase: Phase, step: ResultStep): void {
    this.#resultSteps.push({ phase, feature, step });
  }

  /** For handlers that each agent needs: `setUp` gets the main session now, and every child's as it opens. */
  inEachSession(setUp: (pi: ExtensionAPI) => void): void {
    this.#sessionSetUps.push(setUp);
    setUp(this.#pi);
  }

  /** Leads the tool calls of a Pi session down this path: the main one's, and each child agent's. */
  serve(pi: ExtensionAPI, others?: OtherPackages): void {
    pointToUseTool(pi, this.#tools);
    for (const setUp of this.#sessionSetUps) setUp(pi);
    pi.on("tool_call", async (event, ctx) => {
      // Other packages go first, because they may rewrite the input.
      const theirs = await others?.onCall(event, ctx);
      if (theirs?.block) return theirs;
      const refusal = await this.#admitToolCall(toolCallOf(event, ctx));
      return refusal && { block: true, reason: refusal.reason };
    });
    pi.on("tool_result", async (event, ctx) => {
      const ours = await this.#finish(event, ctx);
      return (await others?.onResult({ ...event, ...ours } as ToolResultEvent, ctx)) ?? ours;
    });
  }

  /** For effects that turn up while a tool or a slash command runs, such as a redirect. */
  async authorize(effects: Effect[], request: CallRequest): Promise<Verdict> {
    const refusal = await this.#walk(this.#ownCall(request, {}), () => effects);
    return refusal ? { allowed: false, ...refusal } : { allowed: true };
  }

  /** {@link authorize}, throwing the reason of a refusal. */
  async require(effects: Effect[], request: CallRequest): Promise<void> {
    const verdict = await this.authorize(effects, request);
    if (!verdict.allowed) throw new Error(verdict.reason);
  }

  /** The same for a command that the rig runs for the user. Returns it as the `rewrite` steps left it. */
  async requireCommand(command: string, request: CallRequest): Promise<string> {
    const input = { command };
    const refusal = await this.#walk(this.#ownCall(request, input), () => [{ kind: "run", command: input.command }]);
    if (refusal) throw new Error(refusal.reason);
    return input.command;
  }

  /** Before one of our tools runs: a package loaded after the rig may have rewritten the input since. */
  async requireUnchanged(input: Input): Promise<void> {
    const admitted = this.#admitted.get(input);
    if (!admitted || admitted.inputText === JSON.stringify(input)) return;
    const refusal = await this.#admitToolCall(admitted.call);
    if (refusal) throw new Error(refusal.reason);
  }

  async #admitToolCall(call: Call): Promise<Refusal | undefined> {
    const findEffects = await this.#effectFinder(call);
    const first = await this.#walk(call, findEffects);
    const refusal = first?.code === START_OVER ? await this.#walk(call, findEffects) : first;
    if (!refusal) this.#admitted.set(call.input, { call, inputText: JSON.stringify(call.input) });
    return refusal;
  }

  async #effectFinder({ tool, input, caller }: Call): Promise<() => Effect[]> {
    const { effectsOf } = await import("./tool-effects.ts");
    return () => effectsOf(tool, input, caller.cwd, this.#tools, this.#pi);
  }

  #ownCall(request: CallRequest, input: Input): Call {
    const { ctx } = this.#lifetime;
    if (!ctx) throw new Error("The Pi session has ended.");
    return { ...request, origin: "rig", input, effects: [], ctx };
  }

  async #walk(call: Call, findEffects: () => Effect[]): Promise<Refusal | undefined> {
    call.effects = findEffects();
    for (const { phase, step } of inOrder(this.#callSteps, CALL_PHASES)) {
      const refusal = await step(call);
      if (refusal) return refusal;
      if (phase === "rewrite" || phase === "hook") call.effects = findEffects();
    }
    return undefined;
  }

  async #finish(event: ToolResultEvent, ctx: ExtensionContext): Promise<Result | undefined> {
    const admitted = this.#admitted.get(event.input);
    const call = admitted?.call ?? toolCallOf(event, ctx);
    if (admitted?.inputText !== JSON.stringify(call.input)) call.effects = (await this.#effectFinder(call))();
    const { content, details, structuredContent, isError } = event;
    const original: Result = { content, details, structuredContent, isError };
    let result = original;
    for (const { phase, feature, step } of inOrder(this.#resultSteps, RESULT_PHASES)) {
      try {
        result = withChange(result, await step(call, result));
      } catch (error) {
        result = withChange(
          result,
          afterFailure(phase, `pi-rig's ${feature} failed on this result: ${errorMessage(error)}`, result),
        );
      }
    }
    return result === original ? undefined : result;
  }
}

function toolCallOf(event: ToolCallEvent | ToolResultEvent, ctx: ExtensionContext): Call {
  return {
    origin: "tool",
    tool: event.toolName,
    callId: event.toolCallId,
    parentId: event.parentToolCallId,
    input: event.input as Input,
    effects: [],
    caller: callerOf(ctx),
    signal: ctx.signal,
    ctx,
  };
}

function inOrder<Step extends { phase: Phase }>(steps: Step[], phases: readonly Phase[]): Step[] {
  return phases.flatMap((phase) => steps.filter((step) => step.phase === phase));
}

function withChange(result: Result, change: Partial<Result> | undefined): Result {
  if (!change) return result;
  // Structured content that is not replaced along with the content may no longer match it.
  const structuredContent = change.content ? undefined : result.structuredContent;
  return { ...result, structuredContent, ...change };
}

/** A result that could not be checked is withheld. Otherwise the failure is only added to it. */
function afterFailure(phase: Phase, message: string, { content, structuredContent }: Result): Partial<Result> {
  if (phase === "refuse" || phase === "guard" || phase === "mask") {
    return { content: [{ type: "text", text: `${message} The result is withheld.` }], details: {}, isError: true };
  }
  return { content: [...content, { type: "text", text: message }], structuredContent };
}
