import type { AnyFeature } from "../kit/feature.ts";
import { preview } from "./preview/index.ts";
import { reading } from "./reading/index.ts";

export const documentsFeatures: AnyFeature[] = [reading, preview];
