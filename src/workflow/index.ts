import type { AnyFeature } from "../kit/feature.ts";
import { chains } from "./chains/index.ts";
import { delivery } from "./delivery/index.ts";
import { globalFiles } from "./global-files/index.ts";
import { packs } from "./packs/index.ts";
import { reviewLevel } from "./review-level/index.ts";

export const workflowFeatures: AnyFeature[] = [delivery, chains, reviewLevel, globalFiles, packs];
