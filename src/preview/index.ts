import type { AnyFeature } from "../kit/feature.ts";

export const previewFeatures: AnyFeature[] = [];
