import type { Want } from "../asking.ts";

/** How the sandbox may have changed a command's result. Without `judge`, only running it outside mends that. */
export interface Cause extends Pick<Want, "what">, Partial<Pick<Want, "judge">> {
  /** Folders that a yes makes, so that they can be opened. */
  destinations?: string[];
  /** It is worth a question even though the command seems to have succeeded. */
  isSilent?: boolean;
  /** The model is told, and nobody is asked. */
  isOnlyNoted?: boolean;
}
