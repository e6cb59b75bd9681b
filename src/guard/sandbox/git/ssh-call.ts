// The arguments with which git and git-lfs call `ssh`. Any other could start a program or open a tunnel.

export interface SshCall {
  action: "fetch" | "push";
  host: string;
  port: number;
  /** As in `git@example.com:team/shop.git`. */
  repository: string;
  /** For the real `ssh`. */
  args: string[];
}

const DESTINATION = /^(?:\w[\w.+-]*@)?(\w[\w.-]*|[\da-f:]+)$/i;
const GIT_COMMAND = /^git-(upload-pack|upload-archive|receive-pack) '([^'\\\n]+)'$/;
const LFS_COMMAND = /^git-lfs-(?:authenticate|transfer) ([\w./~@+-]+) (download|upload)$/;
const PROTOCOL = "SendEnv=GIT_PROTOCOL";

export function parseSshCall(given: string[]): SshCall | undefined {
  // git-lfs shares its connections through a socket in temp, which the sandbox could reach.
  const args = given.filter((arg) => !/^-oControl(Master|Path)=/.test(arg) && arg !== "--");
  const [destination = "", command = ""] = args.slice(-2);
  const options = /^(?:(?:-o SendEnv=GIT_PROTOCOL|-[46]|-p (\d+))(?: |$))*$/.exec(args.slice(0, -2).join(" "));
  const host = DESTINATION.exec(destination)?.[1];
  const [, service, path] = GIT_COMMAND.exec(command) ?? [];
  const [, lfsPath, direction] = LFS_COMMAND.exec(command) ?? [];
  const named = path ?? lfsPath;
  if (!options || !host || !named || named.startsWith("-")) return undefined;

  const port = args.includes("-p") ? Number(args[args.indexOf("-p") + 1]) : undefined;
  const kept = [
    ...(args.includes(PROTOCOL) ? ["-o", PROTOCOL] : []),
    ...args.filter((arg) => arg === "-4" || arg === "-6"),
    ...(port ? ["-p", `${port}`] : []),
  ];
  return {
    action: service === "receive-pack" || direction === "upload" ? "push" : "fetch",
    host,
    port: port ?? 22,
    repository: `${destination}:${port ? `${port}:` : ""}${named}`,
    args: [...kept, destination, command],
  };
}
