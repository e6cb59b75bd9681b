import type { Scenario } from "../scenario.ts";
import { GITHUB_TOKEN, GITHUB_USER } from "../stand-ins/github.ts";
import { COMMITTED, clonedFrom, SHOP } from "./shop.ts";

const HOSTS = `github.com:
    users:
        ${GITHUB_USER}:
            oauth_token: ${GITHUB_TOKEN}
    oauth_token: ${GITHUB_TOKEN}
    user: ${GITHUB_USER}
`;

const gh: Scenario = {
  name: "gh",
  needs: ["gh"],
  files: { ...SHOP, "~/.config/gh/hosts.yml": HOSTS, "~/.config/gh/config.yml": 'version: "1"\n' },
  setup: [...COMMITTED, ...clonedFrom("https://github.com/acme/shop.git")],
  steps: [
    { run: "gh pr list", shows: /Add the cart/ },
    { run: "gh pr list --state all --json title --jq '.[].title'", shows: /Add the cart/ },
    { run: "gh api repos/acme/shop/pulls/7/comments --jq '.[].body'", shows: /Round the total/ },
  ],
};

export default [gh];
