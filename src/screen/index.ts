import type { AnyFeature } from "../kit/feature.ts";
import { docsPanel } from "./docs/index.ts";
import { footer } from "./footer/index.ts";

export const screenFeatures: AnyFeature[] = [footer, docsPanel];
