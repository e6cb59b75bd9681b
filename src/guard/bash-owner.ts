import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { isWithin, packagePath } from "../kit/storage/paths.ts";

/** The other package that provides `bash`, if any. It is looked up each time, since a tool can be registered late. */
export function bashOwner(pi: ExtensionAPI): string | undefined {
  const path = pi.getAllTools().find(({ name }) => name === "bash")?.sourceInfo.path;
  return path === undefined || isWithin(packagePath(), path) ? undefined : path;
}
