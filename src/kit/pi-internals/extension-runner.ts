// Pi has no API that passes a child session's tool calls through the parent's handlers, or that shares its models.

import { isAbsolute } from "node:path";
import { type Extension, type ExtensionContext, ExtensionRunner, ModelRuntime } from "@earendil-works/pi-coding-agent";
import { isWithin, packagePath } from "../storage/paths.ts";

export interface LoadedExtensions {
  runner: ExtensionRunner;
  extensions: Extension[];
}

/** The runner behind a context, or undefined if this Pi is built differently. */
export function findExtensions(ctx: ExtensionContext): LoadedExtensions | undefined {
  // Each getter of a context asks its runner whether it is still active, which gives the runner away.
  const original: unknown = Reflect.get(ExtensionRunner.prototype, "assertActive");
  if (typeof original !== "function") return undefined;
  const seen: ExtensionRunner[] = [];
  Reflect.set(ExtensionRunner.prototype, "assertActive", function (this: ExtensionRunner) {
    seen.push(this);
  });
  try {
    Reflect.get(ctx, "cwd");
  } finally {
    Reflect.set(ExtensionRunner.prototype, "assertActive", original);
  }
  const [runner] = seen;
  const extensions: unknown = runner && Reflect.get(runner, "extensions");
  return runner && Array.isArray(extensions) ? { runner, extensions } : undefined;
}

/** A runner that holds only other packages' handlers, and gives them this context. */
export function otherPackagesIn({ runner, extensions }: LoadedExtensions, ctx: ExtensionContext): ExtensionRunner {
  // A built-in or inline extension has a name in place of a path.
  const others = extensions.filter(
    ({ resolvedPath }) => !isAbsolute(resolvedPath) || !isWithin(packagePath(), resolvedPath),
  );
  return Object.create(runner, { extensions: { value: others }, createContext: { value: () => ctx } });
}

/** The live models, with extensions' providers and `--api-key`. Without it, a child has only stored credentials. */
export function findModelRuntime(ctx: ExtensionContext): ModelRuntime | undefined {
  const runtime: unknown = Reflect.get(ctx.modelRegistry, "runtime");
  return runtime instanceof ModelRuntime ? runtime : undefined;
}
