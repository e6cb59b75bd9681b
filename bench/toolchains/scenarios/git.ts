import type { Scenario } from "../scenario.ts";
import { GITHUB_TOKEN, GITHUB_USER } from "../stand-ins/github.ts";
import { branch, COMMITTED, clonedFrom, remote, SHOP } from "./shop.ts";

const ORIGIN = "https://github.com/acme/shop.git";

const local: Scenario = {
  name: "git-local",
  files: { ...SHOP, "~/pre-commit": "#!/bin/sh\ngit diff --cached --check && echo pre-commit >> hooks.log\n" },
  setup: [
    ...COMMITTED,
    ...branch("search", "echo 'export const find = () => [];' > src/search.js"),
    ...branch("tax", "echo 'export const RATE = 0.2;' > src/tax.js"),
    ...clonedFrom(ORIGIN),
    "install ~/pre-commit .git/hooks",
  ],
  steps: [
    { run: "git status", shows: /working tree clean/ },
    { run: "git log --oneline --all", shows: /\w+ Start the shop/ },
    { run: "git switch search" },
    { run: "git checkout -b vat origin/tax" },
    { run: "git branch -m vat sales-tax" },
    { run: "sed -i 's/0.2/0.25/' src/tax.js && git diff", shows: /\+export.*/ },
    { run: "git stash" },
    { run: "git rebase search" },
    { run: "git stash pop" },
    { run: "git config user.name 'Dana at Acme'" },
    { run: "git add -A && git commit -m 'Raise the rate'" },
    { run: "git switch main && git merge --no-ff --no-edit sales-tax" },
    { run: "git branch -d search" },
    { run: "git worktree add ../x -b wt" },
  ],
};

const overHttps: Scenario = {
  name: "git-https",
  files: { ...SHOP, "~/.git-credentials": `https://${GITHUB_USER}:${GITHUB_TOKEN}@github.com\n` },
  setup: [
    ...COMMITTED,
    `git clone -q --bare . ${remote("theme")}`,
    "echo 'Run npm test.' >> README.md && git commit -qam 'Say how to test'",
    ...clonedFrom(ORIGIN),
    "git reset -q --hard HEAD~ && git update-ref refs/remotes/origin/main HEAD",
    "git config --global credential.helper store",
  ],
  steps: [
    { run: "git pull --rebase" },
    { run: "git remote add upstream https://github.com/acme/theme.git" },
    { run: "git fetch upstream" },
    { run: "git switch -c theme" },
    { run: "git submodule add https://github.com/acme/theme.git vendor/theme" },
    { run: "git commit -m 'Add the theme'" },
    { run: "git push -u origin theme" },
    { run: "git clone --depth 1 https://github.com/acme/theme.git reference" },
  ],
};

const fresh: Scenario = {
  name: "git-init",
  files: SHOP,
  steps: [{ run: "git init" }, { run: "git add . && git commit -m 'Start the shop'" }, { run: "git tag -a v1 -m v1" }],
};

export default [local, overHttps, fresh];
