/** Session entry types. */
export const LEDGER_ENTRY = "rig:agents";
export const REWIRE_ENTRY = "rig:rewire";

export const DEFAULT_ROLE = "general";

/** The name of a role or an agent: safe in a file name, a branch and a prompt. */
export const NAME_PATTERN = /^[a-z0-9][a-z0-9_-]{0,79}$/;
