import type {
  Extension,
  ExtensionContext,
  ExtensionFactory,
  ExtensionRunner,
  ExtensionUIContext,
  ToolCallEventResult,
} from "@earendil-works/pi-coding-agent";
import { callerOf } from "../../kit/caller.ts";
import { isWithin, packagePath } from "../../kit/paths.ts";
import type { LoadedExtensions } from "../../kit/pi-internals/extension-runner.ts";
import { type Host, parentContext } from "../host.ts";

/** A child's only extension. It passes each tool call through the parent's gates, and each result through its filters. */
export function parentGates(name: string, host: Host, { runner, extensions }: LoadedExtensions): ExtensionFactory {
  const others = extensions.filter(({ resolvedPath }) => !isWithin(packagePath(), resolvedPath));
  const runnerFor = (handlers: Extension[], ctx: ExtensionContext): ExtensionRunner =>
    Object.create(runner, { extensions: { value: handlers }, createContext: { value: () => ctx } });

  /** Another package keeps its state in the parent's session, but judges paths by the child's folder. */
  const gateContext = ({ cwd, signal }: ExtensionContext): ExtensionContext => {
    const parent = parentContext(host);
    return Object.create(parent, {
      cwd: { value: cwd },
      signal: { value: signal },
      ui: { value: labelled(parent.ui, name, signal) },
    });
  };

  return (pi) => {
    pi.on("tool_call", async (event, ctx): Promise<ToolCallEventResult | undefined> => {
      // Other packages go first, because they may rewrite the input that the guard must see.
      const theirs = await runnerFor(others, gateContext(ctx)).emitToolCall(event);
      if (theirs?.block) return theirs;
      const { ports, settings } = host.kit;
      if (!ports.guard)
        return settings.isEnabled("guard")
          ? { block: true, reason: "The guard did not load; run /rig doctor." }
          : undefined;
      const request = { tool: event.toolName, callId: event.toolCallId, caller: callerOf(ctx), signal: ctx.signal };
      const verdict = await ports.guard.authorizeCall(event.input, request);
      return verdict.allowed ? undefined : { block: true, reason: verdict.reason };
    });
    pi.on("tool_result", (event, ctx) => runnerFor(extensions, ctx).emitToolResult(event));
    const { prompt } = host.kit.ports;
    if (prompt) pi.on("context_with_system", ({ messages }) => ({ messages: prompt.rewrite(messages) }));
    pi.on("before_provider_headers", async ({ headers }, ctx) => {
      Object.assign(headers, await runnerFor(others, ctx).emitBeforeProviderHeaders(headers));
    });
  };
}

/** Dialogs that name the child, and close when it is stopped. */
function labelled(ui: ExtensionUIContext, name: string, signal: AbortSignal | undefined): ExtensionUIContext {
  const dialogs: Pick<ExtensionUIContext, "select" | "confirm" | "input"> = {
    select: (title, options, more) => ui.select(`${name}: ${title}`, options, { signal, ...more }),
    confirm: (title, message, more) => ui.confirm(`${name}: ${title}`, message, { signal, ...more }),
    input: (title, placeholder, more) => ui.input(`${name}: ${title}`, placeholder, { signal, ...more }),
  };
  return Object.assign(Object.create(ui), dialogs);
}
