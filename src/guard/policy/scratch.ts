// Temporary files, which need no question where the sandbox lets a command write them anyway.
import { usesSandbox } from "../modes.ts";
import { holds, routeFrom } from "./machine.ts";
import type { Via } from "./paths.ts";
import type { Situation } from "./types.ts";

/** The rig's own files, and the code that Pi has compiled. */
const RESERVED = /^(pi-rig-(\d+|user)|jiti|node-compile-cache)$/;

export function isScratch(path: string, kind: "read" | "write", via: Via, situation: Situation): boolean {
  const { places } = situation;
  const temps = places.temp.filter((temp) => holds(temp, path));
  // A home or project that lies in the temp folder is still not temp.
  const owned = [places.home, places.repository ?? places.project];
  const isTemp = (temp: string): boolean => !owned.some((folder) => holds(folder, path) && holds(temp, folder));
  if (via === "sandbox") return temps.some(isTemp);
  if (via === "shell" || !toolsShareTemp(kind, situation)) return false;

  const topName = (temp: string): string => routeFrom(temp, path).split("/")[0] ?? "";
  const isBesideOwned = (temp: string): boolean => owned.some((folder) => holds(`${temp}/${topName(temp)}`, folder));
  const isReserved = temps.some((temp) => RESERVED.test(topName(temp)));
  return !isReserved && temps.some((temp) => temp !== path && !isBesideOwned(temp));
}

function toolsShareTemp(kind: "read" | "write", { mode, caller }: Situation): boolean {
  if (kind === "read") return usesSandbox(mode);
  return mode.shell === "sandbox" && mode.edit === "allow" && !caller.child?.readOnly && !caller.child?.writeScope;
}
