import { EntryKind } from "../../kit/storage/entries.ts";
import type { Stage } from "./project.ts";

/** The latest one wins. */
export interface SavedStage {
  stage?: Stage;
  /** Set while plan mode is ours, so that a crash does not leave it on. */
  restoreMode?: string;
  /** The stage ended on a question, so the next prompt continues it. */
  awaitsAnswer?: boolean;
}

export const STAGE_ENTRY = new EntryKind<SavedStage>({ type: "rig:stage" });
export const STORE_FILE = "workflow.json";
