import type { AnyFeature } from "../kit/feature.ts";
import { piDocs } from "./pi-docs/index.ts";

export const skillsFeatures: AnyFeature[] = [piDocs];
