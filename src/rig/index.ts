import type { AnyFeature } from "../kit/feature.ts";
import { doctor } from "./doctor/index.ts";
import { keys } from "./keys/index.ts";
import { panelKeys } from "./panels/index.ts";
import { settingsScreen } from "./settings-screen/index.ts";
import { useTool } from "./use-tool/index.ts";

export const rigFeatures: AnyFeature[] = [settingsScreen, doctor, panelKeys, useTool, keys];
