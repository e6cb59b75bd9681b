import type { AnyFeature } from "../kit/feature.ts";
import { rewind } from "./rewind/index.ts";

export const historyFeatures: AnyFeature[] = [rewind];
