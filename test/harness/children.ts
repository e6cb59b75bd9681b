import type { ModelRequest, Responder, ScriptedModel, Step } from "./model.ts";

/** The name of the child agent that sent this request; undefined for the main agent. */
export function childName(request: ModelRequest): string | undefined {
  return /You are (\S+), a child agent/.exec(request.system)?.[1];
}

export interface Cast {
  /** Queues the main agent's replies. */
  main(...steps: Step[]): void;
  mainRequests(): ModelRequest[];
  requestsOf(child: string): ModelRequest[];
}

/** Splits the scripted model between the main agent's queue and `child`, which answers every child. */
export function cast(
  model: ScriptedModel,
  child: (request: ModelRequest, name: string) => ReturnType<Responder>,
): Cast {
  const queue: Step[] = [];
  model.fallback = (request) => {
    const name = childName(request);
    if (name) return child(request, name);
    const step = queue.shift() ?? "Done.";
    return typeof step === "function" ? step(request) : step;
  };
  return {
    main: (...steps) => void queue.push(...steps),
    mainRequests: () => model.requests.filter((request) => !childName(request)),
    requestsOf: (name) => model.requests.filter((request) => childName(request) === name),
  };
}

/** How many tool results the request holds: the step that a child's script has reached. */
export function stepOf(request: ModelRequest): number {
  return request.body.messages.filter(({ role }) => role === "tool").length;
}

/** A reply that never comes. */
export function hang(): Promise<never> {
  return new Promise(() => {});
}
