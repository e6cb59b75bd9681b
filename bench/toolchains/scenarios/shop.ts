// The small project that most scenarios start from.

export const MANIFEST = { name: "shop", version: "1.0.0", type: "module", scripts: { test: "node --test" } };

export const SHOP = {
  "package.json": MANIFEST,
  ".gitignore": "node_modules\n.env\n*.log\n",
  "README.md": "# Shop\n",
  "src/cart.js": "export const total = (prices) => prices.reduce((sum, price) => sum + price, 0);\n",
  "test/cart.test.js": `import assert from "node:assert";
import test from "node:test";
import { total } from "../src/cart.js";
test("adds prices", () => assert.equal(total([1, 2]), 3));
`,
};

export const ALL_PASS = /\bfail 0\b/;

export const COMMITTED = ["git init -q", "git add -A", "git commit -qm 'Start the shop'"];

/** A path to the repository that the stand-ins serve as `acme/<name>.git`. */
export function remote(name: string): string {
  return `~/../remotes/acme/${name}.git`;
}

/** Commits a change on a new branch, and goes back to main. */
export function branch(name: string, change: string): string[] {
  return [`git switch -qc ${name}`, change, "git add -A", `git commit -qm 'Work on ${name}'`, "git switch -q main"];
}

/** Makes the project a clone of `url`, in which only main is a local branch. */
export function clonedFrom(url: string): string[] {
  return [
    `git clone -q --bare . ${remote("shop")}`,
    `git remote add origin ${remote("shop")}`,
    "git fetch -q origin",
    `git remote set-url origin ${url}`,
    "git branch -q -u origin/main",
    "git for-each-ref --format='delete %(refname)' --no-merged main refs/heads | git update-ref --stdin",
  ];
}
