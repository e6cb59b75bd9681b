// Pi rebuilds its whole tool registry for each tool that is registered once a session runs.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { findExtensions } from "./extension-runner.ts";

interface Runtime {
  refreshTools(): void;
}

function findRuntime(ctx: ExtensionContext): Runtime | undefined {
  const runtime: Partial<Runtime> | undefined = Reflect.get(findExtensions(ctx)?.runner ?? {}, "runtime");
  return typeof runtime?.refreshTools === "function" ? (runtime as Runtime) : undefined;
}

export function canHoldRefresh(ctx: ExtensionContext): boolean {
  return findRuntime(ctx) !== undefined;
}

/** Has Pi rebuild the registry once, after `register`. */
export function inOneRefresh(ctx: ExtensionContext, register: () => void): void {
  const runtime = findRuntime(ctx) ?? { refreshTools() {} };
  const refresh = runtime.refreshTools;
  runtime.refreshTools = () => {};
  try {
    register();
  } finally {
    runtime.refreshTools = refresh;
    runtime.refreshTools();
  }
}
