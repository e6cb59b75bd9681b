import { Type } from "typebox";
import type { SettingsOf } from "../../kit/feature.ts";

export const quotaSchema = () => ({
  refreshSeconds: Type.Number({
    minimum: 30,
    maximum: 86_400,
    description: "How long a reading is kept before the next.",
  }),
  show: Type.Enum(["used", "left"], { description: "Which share the bars and figures give." }),
  warningPercent: Type.Number({ minimum: 0, maximum: 100, description: "With this much left, a window is a warning." }),
  criticalPercent: Type.Number({ minimum: 0, maximum: 100, description: "With this much left, it is an error." }),
});

export type QuotaSettings = SettingsOf<ReturnType<typeof quotaSchema>>;
