import type { Scenario } from "../scenario.ts";
import { sshAgent, sshKey, sshServer } from "../stand-ins/ssh.ts";
import { COMMITTED, clonedFrom, SHOP } from "./shop.ts";

function inSshFolder(...names: string[]): string[] {
  return ["mkdir -m 700 ~/.ssh", ...names.map((name) => `cp -p "$SSH_FILES/${name}" ~/.ssh`)];
}

function signingWith(key: string): string[] {
  return [
    "git config --global gpg.format ssh",
    `git config --global user.signingKey ~/.ssh/${key}`,
    "git config --global gpg.ssh.allowedSignersFile ~/.ssh/allowed_signers",
    "git config --global commit.gpgSign true",
  ];
}

const byKeyFile: Scenario = {
  name: "sign-key",
  needs: ["ssh-keygen"],
  standIns: [sshKey],
  files: SHOP,
  setup: [
    ...COMMITTED,
    ...inSshFolder("id_ed25519", "id_ed25519.pub", "allowed_signers"),
    ...signingWith("id_ed25519"),
  ],
  steps: [
    { run: "echo 'Run npm test.' >> README.md && git commit -am 'Say how to test'" },
    { run: "git log --show-signature -1", shows: /Good "git" signature for \S+/ },
    { run: "git tag -sm 'First release' v1 && git verify-tag v1", shows: /Good "git" signature/ },
    { run: "git revert --no-edit HEAD" },
    { run: "git rebase --force-rebase HEAD~2" },
  ],
};

const byAgent: Scenario = {
  name: "sign-agent",
  needs: ["ssh-keygen", "ssh-agent", "ssh-add"],
  standIns: [sshKey, sshAgent],
  files: SHOP,
  setup: [...COMMITTED, ...inSshFolder("id_ed25519.pub", "allowed_signers"), ...signingWith("id_ed25519.pub")],
  steps: [
    { run: "echo 'Run npm test.' >> README.md && git commit -am 'Say how to test'" },
    { run: "git commit --amend -m 'Explain the tests'" },
    { run: "git switch -c fix && git commit --allow-empty -m Fix && git switch - && git merge --no-ff --no-edit fix" },
  ],
};

const overSsh: Scenario = {
  name: "git-ssh",
  needs: ["ssh", "ssh-keygen", "sshd"],
  standIns: [sshKey, sshServer],
  files: SHOP,
  setup: [
    ...COMMITTED,
    "echo 'Run npm test.' >> README.md && git commit -qam 'Say how to test'",
    ...clonedFrom("git@github.com:acme/shop.git"),
    "git reset -q --hard HEAD~ && git update-ref refs/remotes/origin/main HEAD",
    ...inSshFolder("id_ed25519", "id_ed25519.pub", "known_hosts"),
  ],
  steps: [
    { run: "git fetch origin" },
    { run: "git pull --ff-only" },
    { run: "git ls-remote --heads origin", shows: /refs\/heads\/main/ },
    { run: "git fetch --all --prune --tags" },
    { run: "git remote show origin", shows: /HEAD branch: main/ },
    { run: "git clone -q git@github.com:acme/shop.git review" },
    { run: "echo 'MIT' > LICENSE && git add LICENSE && git commit -m 'Add a licence'" },
    { run: "git push" },
  ],
};

export default [byKeyFile, byAgent, overSsh];
