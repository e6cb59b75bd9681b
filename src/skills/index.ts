import type { AnyFeature } from "../kit/feature.ts";
import { skills } from "./loading/index.ts";
import { piDocs } from "./pi-docs/index.ts";

export const skillsFeatures: AnyFeature[] = [skills, piDocs];
