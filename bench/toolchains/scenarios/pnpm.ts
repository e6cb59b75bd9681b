import type { Scenario } from "../scenario.ts";
import { ALL_PASS, COMMITTED, MANIFEST, SHOP } from "./shop.ts";

const common = {
  needs: ["pnpm"],
  usesDownloads: true,
  files: { ...SHOP, "package.json": { ...MANIFEST, dependencies: { "shop-money": "^1.0.0" } } },
};

const fresh: Scenario = {
  ...common,
  name: "pnpm-fresh",
  setup: COMMITTED,
  steps: [
    { run: "pnpm install" },
    { run: "pnpm test", shows: ALL_PASS },
    { run: "pnpm list", shows: /shop-money/ },
    { run: "pnpm update" },
    { run: "pnpm dlx shop-lint src", shows: /no problems/ },
  ],
};

const installedOutside: Scenario = {
  ...common,
  name: "pnpm-installed",
  setup: ["pnpm install", ...COMMITTED],
  steps: [
    { run: "pnpm add -D shop-lint" },
    { run: "pnpm exec shop-lint src", shows: /no problems/ },
    { run: "pnpm remove shop-money" },
    { run: "pnpm install --frozen-lockfile" },
    { run: "pnpm why shop-lint", shows: /shop-lint/ },
  ],
};

export default [fresh, installedOutside];
