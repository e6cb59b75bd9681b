import type { AnyFeature } from "../kit/feature.ts";
import { gust } from "./gust/index.ts";
import { nvim } from "./nvim/index.ts";
import { tunnel } from "./phone/index.ts";

export const remoteFeatures: AnyFeature[] = [tunnel, nvim, gust];
