import { EntryKind } from "../kit/storage/entries.ts";

/** Session entry types. */
export const LEDGER_ENTRY = new EntryKind<{ session: string; table: string; change: object }>({ type: "rig:agents" });
export const REWIRE_ENTRY = new EntryKind<{ target: string }>({ type: "rig:rewire", followsBranch: true });

export const DEFAULT_ROLE = "general";

/** The name of a role or an agent: safe in a file name, a branch and a prompt. */
export const NAME_PATTERN = /^[a-z0-9][a-z0-9_-]{0,79}$/;
