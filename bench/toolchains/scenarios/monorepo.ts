import type { Scenario } from "../scenario.ts";
import { ALL_PASS, branch, COMMITTED } from "./shop.ts";

const APP_TEST = `import assert from "node:assert";
import test from "node:test";
import { label } from "@shop/ui";
test("has a label", () => assert.ok(label));
`;

const monorepo: Scenario = {
  name: "monorepo",
  needs: ["npm"],
  startsIn: "packages/app",
  files: {
    ".gitignore": "node_modules\n",
    "package.json": { name: "shop", private: true, workspaces: ["packages/*"] },
    "packages/ui/package.json": { name: "@shop/ui", version: "1.0.0", type: "module", main: "index.js" },
    "packages/ui/index.js": 'export const label = "Buy";\n',
    "packages/app/package.json": {
      name: "@shop/app",
      type: "module",
      scripts: { test: "node --test" },
      dependencies: { "@shop/ui": "1.0.0", "shop-money": "^1.0.0" },
    },
    "packages/app/app.test.js": APP_TEST,
  },
  setup: [...COMMITTED, ...branch("other", "sed -i s/Buy/Order/ packages/ui/index.js; touch packages/app/order.js")],
  steps: [
    { run: "cat ../ui/index.js", shows: /label = "\w+"/ },
    { run: "grep -rn label ../../packages --include='*.js'", shows: /ui\/index\.js:1/ },
    { run: "git switch other" },
    { run: "npm install" },
    { run: "npm test", shows: ALL_PASS },
    { run: "sed -i 's/Order/Order now/' ../ui/index.js" },
    { run: "git add -A && git commit -m 'Reword the button'" },
    { run: "git log --oneline -- ../ui", shows: /Reword the button/ },
    { run: "cd ../.. && npm test --workspaces --if-present", shows: ALL_PASS },
    { run: "echo '// Labels' >> ../ui/index.js && git stash" },
    { run: "git switch main && git merge other" },
    { run: "git stash pop" },
    { run: "git restore :/" },
  ],
};

export default [monorepo];
