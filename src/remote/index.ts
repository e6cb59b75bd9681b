import type { AnyFeature } from "../kit/feature.ts";
import { tunnel } from "./phone/index.ts";

export const remoteFeatures: AnyFeature[] = [tunnel];
