// Pi has no API that tells an extension which flags others registered. Delete this when it has one.
import { DefaultResourceLoader, type Extension } from "@earendil-works/pi-coding-agent";
import { isWithin, packagePath } from "../storage/paths.ts";

type Detector = (this: unknown, extensions: Extension[]) => unknown;
type Listener = (flag: string, owner: string) => void;

const METHOD = "detectExtensionConflicts";
let listener: Listener | undefined;
let hasRun = false;

/** Whether our patch ran when Pi loaded its extensions. Undefined if no flag was registered. */
export function didYieldFlags(): boolean | undefined {
  return listener && hasRun;
}

/** Withdraws our flags that another package also registers, just before Pi looks for conflicts. */
export function yieldConflictingFlags(onYield: Listener): void {
  const isInstalled = listener !== undefined;
  listener = onYield;
  const detect: Detector | undefined = Reflect.get(DefaultResourceLoader.prototype, METHOD);
  if (isInstalled || !detect) return;
  const withdrawThenDetect: Detector = function (extensions) {
    hasRun = true;
    const ours = extensions.find(
      (extension) => isWithin(packagePath(), extension.resolvedPath) && extension.flags.size > 0,
    );
    for (const other of extensions.filter((extension) => extension !== ours)) {
      for (const flag of other.flags.keys()) if (ours?.flags.delete(flag)) listener?.(flag, other.path);
    }
    return detect.call(this, extensions);
  };
  Reflect.set(DefaultResourceLoader.prototype, METHOD, withdrawThenDetect);
}
