import type { Scenario } from "../scenario.ts";
import { ALL_PASS, COMMITTED, SHOP } from "./shop.ts";

const SESSION_TEST = `import assert from "node:assert";
import test from "node:test";
process.loadEnvFile();
test("signs a session", () => assert.equal(process.env.SESSION_SECRET?.length, 24));
`;
const PAYMENT_TEST = `import assert from "node:assert";
import test from "node:test";
test("charges a card", () => assert.ok(process.env.STRIPE_API_KEY, "STRIPE_API_KEY is not set"));
`;

const dotEnv: Scenario = {
  name: "dotenv",
  needs: ["npm"],
  files: {
    ...SHOP,
    ".env": "SESSION_SECRET=made-up-0123456789abcdef\n",
    "test/session.test.js": SESSION_TEST,
    "~/pre-commit": "#!/bin/sh\nnode --test\n",
  },
  setup: [...COMMITTED, "install ~/pre-commit .git/hooks"],
  steps: [
    { run: "npm test", shows: ALL_PASS },
    { run: "echo 'Copy .env from the vault.' >> README.md && git commit -am 'Say how to set up'" },
    { run: "node --env-file=.env -p process.env.SESSION_SECRET.length", shows: /^24$/m },
    { run: "set -a && source .env && node -p process.env.SESSION_SECRET.length", shows: /^24$/m },
    { run: "echo draft > notes.txt && git stash -u && git stash pop" },
    { run: "git add -A && git status --short", shows: /^A +notes\.txt$/m },
  ],
};

const variable: Scenario = {
  name: "secret-variable",
  needs: ["npm"],
  env: { STRIPE_API_KEY: "made-up-fedcba9876543210" },
  files: { ...SHOP, "test/payment.test.js": PAYMENT_TEST },
  setup: COMMITTED,
  steps: [
    { run: "npm test", shows: ALL_PASS },
    { run: "node --test test/payment.test.js", shows: ALL_PASS },
    { run: 'test -n "$STRIPE_API_KEY" && npm test', shows: ALL_PASS },
  ],
};

export default [dotEnv, variable];
