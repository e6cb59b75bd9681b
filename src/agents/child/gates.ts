import type { ExtensionContext, ExtensionFactory, ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { type LoadedExtensions, otherPackagesIn } from "../../kit/pi-internals/extension-runner.ts";
import { type ParentSession, parentContext } from "../host.ts";

/** A child's only extension. It leads the child's calls down the kit's path, and through other packages' gates. */
export function parentGates(name: string, host: ParentSession, loaded: LoadedExtensions): ExtensionFactory {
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
    host.kit.calls.serve(pi, {
      onCall: (event, ctx) => otherPackagesIn(loaded, gateContext(ctx)).emitToolCall(event),
      onResult: (event, ctx) => otherPackagesIn(loaded, ctx).emitToolResult(event),
    });
    host.kit.inbox.serveChild(pi);
    const { prompt } = host.kit.ports;
    if (prompt) pi.on("context_with_system", ({ messages }) => ({ messages: prompt.rewrite(messages) }));
    pi.on("before_provider_headers", async ({ headers }, ctx) => {
      Object.assign(headers, await otherPackagesIn(loaded, ctx).emitBeforeProviderHeaders(headers));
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
