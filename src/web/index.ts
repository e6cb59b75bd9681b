import type { AnyFeature } from "../kit/feature.ts";
import { fetchFeature } from "./fetch/index.ts";

export const webFeatures: AnyFeature[] = [fetchFeature];
