import type { AnyFeature } from "../kit/feature.ts";
import { cache } from "./cache/index.ts";
import { contextWindow } from "./window/index.ts";

export const contextFeatures: AnyFeature[] = [contextWindow, cache];
