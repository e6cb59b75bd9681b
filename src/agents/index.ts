import type { AnyFeature } from "../kit/feature.ts";

export const agentsFeatures: AnyFeature[] = [];
