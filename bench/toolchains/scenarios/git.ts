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
    { run: "git submodule status", shows: /vendor\/theme/ },
    { run: "git push -u origin theme" },
    { run: "git clone --depth 1 https://github.com/acme/theme.git reference" },
  ],
};

const fresh: Scenario = {
  name: "git-init",
  files: SHOP,
  steps: [{ run: "git init" }, { run: "git add . && git commit -m 'Start the shop'" }, { run: "git tag -a v1 -m v1" }],
};

const history: Scenario = {
  name: "git-history",
  files: { ...SHOP, ".vscode/settings.json": "{}\n" },
  setup: [
    ...COMMITTED,
    ...branch("search", "echo 'export const find = () => [];' > src/search.js"),
    ...branch("tax", "echo 'export const RATE = 0.2;' > src/tax.js"),
    ...branch("title", "echo '# The shop' > README.md"),
  ],
  steps: [
    { run: "git show --stat search", shows: /src\/search\.js/ },
    { run: "git blame -s README.md", shows: /# Shop/ },
    { run: "git grep -n total", shows: /src\/cart\.js:1/ },
    { run: "git cherry-pick tax" },
    { run: "git commit --amend -m 'Add the tax rate'" },
    { run: "git revert --no-edit HEAD" },
    { run: "git reset --soft HEAD~ && git restore --staged ." },
    { run: "git restore src" },
    { run: "git mv src/tax.js src/vat.js && git commit -m 'Call it VAT'" },
    { run: "git format-patch -1 search --stdout | git am" },
    { run: "git diff main...title | git apply" },
    { run: "git rebase --autostash tax" },
    { run: "echo draft > notes.txt && git stash -u" },
    { run: "git stash show --include-untracked", shows: /notes\.txt/ },
    { run: "echo '# My shop' > README.md && git commit -qam 'Retitle' && git merge title", exits: 1 },
    { run: "git checkout --theirs README.md && git commit -a --no-edit" },
    { run: "git rm -q src/search.js && git commit -m 'Drop the search'" },
    { run: "git worktree add .worktrees/fix -b fix" },
    { run: "git worktree remove .worktrees/fix" },
    { run: "git clone -q . copy" },
    { run: "rm -rf copy" },
    { run: "git gc -q && git fsck --no-dangling" },
  ],
};

export default [local, history, overHttps, fresh];
