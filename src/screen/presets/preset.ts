import { oneLine } from "../../kit/text.ts";
import type { Effort } from "../efforts.ts";

export interface Preset {
  /** `provider/id` */
  model: string;
  effort: Effort;
}

export function presetName({ model, effort }: Preset): string {
  return `${oneLine(model)} • ${effort}`;
}
