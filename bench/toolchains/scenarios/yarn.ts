import type { Scenario } from "../scenario.ts";
import { ALL_PASS, COMMITTED, MANIFEST, SHOP } from "./shop.ts";

const yarn: Scenario = {
  name: "yarn",
  needs: ["yarn"],
  usesDownloads: true,
  files: { ...SHOP, "package.json": { ...MANIFEST, dependencies: { "shop-money": "^1.0.0" } } },
  setup: COMMITTED,
  steps: [
    { run: "yarn install" },
    { run: "yarn add shop-slug" },
    { run: "yarn test", shows: ALL_PASS },
    { run: "yarn remove shop-slug" },
    { run: "yarn install --frozen-lockfile" },
    { run: "yarn add -D shop-lint && yarn -s shop-lint src", shows: /no problems/ },
  ],
};

export default [yarn];
