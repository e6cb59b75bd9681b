import { call, type ModelRequest, type Responder, type ScriptedModel, type Step } from "./model.ts";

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

type PlannedCall = [tool: string, args: object];

/** The task for an {@link obedient} child. */
export function doing(...calls: PlannedCall[]): string {
  return JSON.stringify(calls);
}

/** A child that makes the calls written in its task, and answers with their results. */
export function obedient(request: ModelRequest): ReturnType<Responder> {
  const { messages } = request.body;
  const [task] = (messages[1]?.content ?? []) as { text: string }[];
  const calls: PlannedCall[] = JSON.parse(task?.text ?? "[]");
  const next = calls[stepOf(request)];
  if (next) return call(...next);
  const results = messages.filter(({ role }) => role === "tool");
  return results.map(({ content }) => `[${String(content).replaceAll("\n", " ")}]`).join("\n");
}
