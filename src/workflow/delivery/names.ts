export const STAGE_ENTRY = "rig:stage";
export const STORE_FILE = "workflow.json";
