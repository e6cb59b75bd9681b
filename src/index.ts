import { accountsFeatures } from "./accounts/index.ts";
import { agentsFeatures } from "./agents/index.ts";
import { contextFeatures } from "./context/index.ts";
import { keys } from "./core/keys/index.ts";
import { panelKeys } from "./core/panels/index.ts";
import { settingsScreen } from "./core/settings-screen/index.ts";
import { useTool } from "./core/use-tool/index.ts";
import { devtoolsFeatures } from "./devtools/index.ts";
import { doctor } from "./doctor/index.ts";
import { documentsFeatures } from "./documents/index.ts";
import { guardFeatures } from "./guard/index.ts";
import type { AnyFeature } from "./kit/feature.ts";
import { loadFeatures } from "./kit/load.ts";
import { previewFeatures } from "./preview/index.ts";
import { remoteFeatures } from "./remote/index.ts";
import { screenFeatures } from "./screen/index.ts";
import { sessionFeatures } from "./session/index.ts";
import { skillsFeatures } from "./skills/index.ts";
import { webFeatures } from "./web/index.ts";
import { workflowFeatures } from "./workflow/index.ts";

export const features: AnyFeature[] = [
  ...guardFeatures,
  ...webFeatures,
  ...documentsFeatures,
  ...previewFeatures,
  ...agentsFeatures,
  ...contextFeatures,
  ...devtoolsFeatures,
  ...skillsFeatures,
  ...workflowFeatures,
  ...sessionFeatures,
  ...accountsFeatures,
  ...remoteFeatures,
  ...screenFeatures,
  settingsScreen,
  doctor,
  panelKeys,
  useTool,
  keys,
];

export default loadFeatures(features);
