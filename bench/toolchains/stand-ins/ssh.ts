// The user's SSH key, an agent that holds it, and an sshd that stands for GitHub's.
import { chmodSync, mkdirSync } from "node:fs";
import { userInfo } from "node:os";
import { delimiter, dirname, join } from "node:path";
import type { Home } from "../../../test/harness/home.ts";
import { IS_ROOT, pathOf } from "../programs.ts";
import { folderFor, freePort, remotesOf, runOnHost, startServer } from "./host.ts";

const fileOf = (home: Home, name: string): string => join(folderFor(home, "ssh"), name);

function makeKey(home: Home, name: string): Promise<void> {
  return runOnHost(home, ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "dana", "-f", fileOf(home, name)]);
}

/** A scenario's setup copies what it wants from `SSH_FILES` to `~/.ssh`. */
export async function sshKey(home: Home): Promise<void> {
  await makeKey(home, "id_ed25519");
  home.write(fileOf(home, "allowed_signers"), `dana@example.com ${home.read(fileOf(home, "id_ed25519.pub"))}`);
  home.env.SSH_FILES = folderFor(home, "ssh");
}

export async function sshAgent(home: Home): Promise<void> {
  const socket = join(home.env.TMPDIR ?? home.root, "agent.sock");
  await startServer(home, ["ssh-agent", "-D", "-a", socket], /Agent pid/);
  home.env.SSH_AUTH_SOCK = socket;
  await runOnHost(home, ["ssh-add", fileOf(home, "id_ed25519")]);
}

/** ssh ignores `HOME`, so a wrapper leads it to this home's files, and every host name to the stand-in. */
function redirectClient(home: Home, port: string): void {
  const settings = [
    "HostName 127.0.0.1",
    `Port ${port}`,
    "HostKeyAlias github.com",
    `IdentityFile ${join(home.home, ".ssh/id_ed25519")}`,
    `UserKnownHostsFile ${join(home.home, ".ssh/known_hosts")}`,
    "UpdateHostKeys no",
    "BatchMode yes",
  ];
  const config = home.write(fileOf(home, "client.conf"), settings.join("\n"));
  const script = `#!/bin/sh\nexec ${pathOf("ssh")} -F "${config}" -l ${userInfo().username} "$@"\n`;
  const wrapper = home.write(fileOf(home, "bin/ssh"), script);
  chmodSync(wrapper, 0o755);
  home.env.PATH = [dirname(wrapper), home.env.PATH].join(delimiter);
  home.write(fileOf(home, "known_hosts"), `github.com ${home.read(fileOf(home, "host.pub"))}`);
}

export async function sshServer(home: Home): Promise<void> {
  const port = await freePort();
  await makeKey(home, "host");
  const settings = [
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey ${fileOf(home, "host")}`,
    `AuthorizedKeysFile ${fileOf(home, "id_ed25519.pub")}`,
    "AuthenticationMethods publickey",
    "DisableForwarding yes",
    "PermitUserRC no",
    "StrictModes no",
    "PidFile none",
    `SetEnv HOME=${folderFor(home, "ssh")}`,
    `ForceCommand cd "${remotesOf(home)}" && git shell -c "$SSH_ORIGINAL_COMMAND"`,
  ];
  const config = home.write(fileOf(home, "server.conf"), settings.join("\n"));
  // As root, sshd needs the empty folder that its service would make.
  if (IS_ROOT) mkdirSync("/run/sshd", { recursive: true });
  await startServer(home, [pathOf("sshd"), "-D", "-e", "-f", config], /Server listening/);
  redirectClient(home, port);
  // The real host is allowed by default, so its stand-in is too. This is the only setting in any scenario.
  home.write(join(home.agentDir, "rig.json"), { guard: { allow: [`host:127.0.0.1:${port}`] } });
}
