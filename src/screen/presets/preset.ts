import type { Effort } from "../../kit/models.ts";
import { oneLine } from "../../kit/text.ts";

export interface Preset {
  /** `provider/id` */
  model: string;
  effort: Effort;
}

export function presetName({ model, effort }: Preset): string {
  return `${oneLine(model)} • ${effort}`;
}
