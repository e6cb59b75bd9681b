import type { Scenario } from "../scenario.ts";
import { sparePort } from "../stand-ins/host.ts";
import { PRIVATE_REGISTRY, REGISTRY_TOKEN } from "../stand-ins/npm-registry.ts";
import { ALL_PASS, COMMITTED, MANIFEST, SHOP } from "./shop.ts";

const SERVER = `import { createServer } from "node:http";
createServer((_request, response) => response.end("healthy")).listen({{SPARE_PORT}});
`;

const everyday: Scenario = {
  name: "npm-public",
  needs: ["npm", "curl"],
  standIns: [sparePort],
  files: {
    ...SHOP,
    "package.json": { ...MANIFEST, dependencies: { "shop-money": "^1.0.0" } },
    "src/server.js": SERVER,
  },
  setup: COMMITTED,
  steps: [
    { run: "npm install" },
    { run: "npm test", shows: ALL_PASS },
    { run: "npm install -D shop-lint" },
    { run: "npx shop-lint src", shows: /no problems/ },
    { run: "npm ci" },
    { run: "npm ls --depth 0", shows: /shop-lint@\S+/ },
    { run: "npm pkg set scripts.lint='shop-lint src' && npm run lint", shows: /no problems/ },
    { run: "npm view shop-slug version", shows: /^\d+\.\d+\.\d+$/m },
    { run: "npm update" },
    { run: "npm uninstall shop-lint" },
    { run: "npm pack --dry-run", shows: /total files: \d+/ },
    { run: "npm version patch --no-git-tag-version" },
    { run: "node --test --experimental-test-coverage", shows: ALL_PASS },
    { run: "rm -rf node_modules && npm install --prefer-offline" },
    { run: "npm i -g --prefix ~/.local shop-lint" },
    { run: "node src/server.js > /dev/null 2>&1 &", leavesRunning: true },
    { run: "curl -s --retry 5 --retry-delay 1 --retry-connrefused localhost:{{SPARE_PORT}}/health", shows: /healthy/ },
  ],
};

const privately: Scenario = {
  name: "npm-private",
  needs: ["npm"],
  files: {
    ...SHOP,
    "~/.npmrc": `@acme:registry=https://${PRIVATE_REGISTRY}/\n//${PRIVATE_REGISTRY}/:_authToken=${REGISTRY_TOKEN}\n`,
  },
  setup: COMMITTED,
  steps: [
    { run: "npm install @acme/brand" },
    { run: "npm view @acme/icons version", shows: /^1\.0\.0$/m },
    { run: "npm ci" },
    { run: "npm install @acme/icons shop-slug" },
    { run: "npm outdated" },
  ],
};

const husky: Scenario = {
  name: "husky",
  needs: ["npm"],
  usesDownloads: true,
  files: {
    ...SHOP,
    "package.json": { ...MANIFEST, scripts: { prepare: "husky" }, devDependencies: { husky: "^9.0.0" } },
    ".husky/pre-commit": "node --test\necho pre-commit >> hooks.log\n",
  },
  setup: COMMITTED,
  steps: [
    { run: "npm install" },
    { run: "git add -A && git commit -m 'Lock the dependencies'" },
    { run: "npm ci" },
    { run: "git switch -c docs && echo 'Run npm test.' >> README.md && git commit -am 'Say how to test'" },
    { run: "sed -i 's/sum + price/sum - price/' src/cart.js && git commit -am 'Break the total'", exits: 1 },
  ],
};

export default [everyday, privately, husky];
