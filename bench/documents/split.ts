import { readdirSync } from "node:fs";
import { extname } from "node:path";

/** Every third file of each extension, sorted by name, is held out: the readers are never tuned on it. */
export function splitFiles(folder: string): { development: string[]; heldOut: string[] } {
  const groups = [...Map.groupBy(readdirSync(folder).sort(), (name) => extname(name).toLowerCase()).values()];
  return {
    development: groups.flatMap((names) => names.filter((_name, index) => index % 3 !== 2)),
    heldOut: groups.flatMap((names) => names.filter((_name, index) => index % 3 === 2)),
  };
}
