// Makes this process's writes fail from a chosen one onward, as a kill or a full disk would.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";

export type Fault = "kill" | "full disk";

const TAKES_ROOM = ["writeFile", "copyFile", "mkdir", "link", "symlink"];
const OTHERS = ["rename", "rm", "rmdir", "chmod", "utimes"];

type Functions = Record<string, (...args: unknown[]) => unknown>;

/** Lets `spared` writes pass, and returns whether the fault was reached. What `work` then throws is swallowed. */
export async function withFault(fault: Fault, spared: number, work: () => Promise<unknown>): Promise<boolean> {
  const undo: (() => void)[] = [];
  const { writeFileSync } = fs;
  let count = 0;
  const strike = (name: string, [path]: unknown[]): void => {
    if (++count <= spared) return;
    // The write that is struck leaves a stump.
    if (name === "writeFile" && (fault === "full disk" || count === spared + 1)) writeFileSync(String(path), "");
    throw Object.assign(new Error(`ENOSPC: ${fault}, ${name}`), { code: "ENOSPC" });
  };
  const replace = (owner: Functions, key: string, make: (real: Functions[string]) => Functions[string]): void => {
    const real = owner[key] as Functions[string];
    owner[key] = make(real);
    undo.push(() => Object.assign(owner, { [key]: real }));
  };
  for (const name of fault === "kill" ? [...TAKES_ROOM, ...OTHERS] : TAKES_ROOM) {
    replace(fs as unknown as Functions, `${name}Sync`, (real) => (...args) => {
      strike(name, args);
      return real(...args);
    });
    replace(fs.promises as unknown as Functions, name, (real) => async (...args) => {
      strike(name, args);
      return real(...args);
    });
  }
  syncBuiltinESMExports();
  try {
    await work();
  } catch (error) {
    if (count <= spared) throw error;
  } finally {
    for (const restore of undo) restore();
    syncBuiltinESMExports();
  }
  return count > spared;
}
