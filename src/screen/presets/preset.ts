import { oneLine } from "../../kit/output/text.ts";
import type { Effort } from "../../kit/settings/models.ts";

export interface Preset {
  /** `provider/id` */
  model: string;
  effort: Effort;
}

export function presetName({ model, effort }: Preset): string {
  return `${oneLine(model)} • ${effort}`;
}
