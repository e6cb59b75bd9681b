import type { AnyFeature } from "../kit/feature.ts";
import { flutter } from "./flutter/index.ts";
import { git } from "./git/index.ts";
import { lsp } from "./lsp/index.ts";
import { proc } from "./proc/index.ts";
import { sqlite } from "./sqlite/index.ts";
import { interactiveShell } from "./terminal/index.ts";

export const devtoolsFeatures: AnyFeature[] = [proc, lsp, sqlite, git, interactiveShell, flutter];
