import { Type } from "typebox";
import type { SettingsOf } from "../../kit/feature.ts";

export const schema = () => ({
  maxProcesses: Type.Integer({ minimum: 1, maximum: 256, description: "How many may run at once." }),
  logLines: Type.Integer({ minimum: 10, maximum: 1_000_000, description: "Lines kept for each process." }),
  logBytes: Type.Integer({ minimum: 1000, maximum: 100_000_000, description: "Bytes kept for each process." }),
  exitedRetentionMs: Type.Integer({ minimum: 0, description: "How long an ended process stays in the panel." }),
  exitedCap: Type.Integer({ minimum: 1, maximum: 256, description: "How many ended processes keep their logs." }),
});

export type ProcSettings = SettingsOf<ReturnType<typeof schema>>;

export const defaults: ProcSettings = {
  maxProcesses: 8,
  logLines: 5000,
  logBytes: 2_000_000,
  exitedRetentionMs: 60_000,
  exitedCap: 20,
};
