// The user's own Postgres and Redis, running on the host.
import { join } from "node:path";
import type { Home } from "../../../test/harness/home.ts";
import { IS_ROOT } from "../programs.ts";
import { folderFor, freePort, runOnHost, startServer } from "./host.ts";

/** Postgres refuses to run as root. In a user namespace, root keeps its files under another name. */
export const UNPRIVILEGED = IS_ROOT ? ["unshare", "--map-user=nobody", "--map-group=nogroup"] : [];

export async function postgresServer(home: Home): Promise<void> {
  const port = await freePort();
  const folder = folderFor(home, "postgres");
  const data = join(folder, "data");
  await runOnHost(home, [...UNPRIVILEGED, "initdb", "--no-sync", "--auth=trust", "--username=shop", data]);
  const server = [...UNPRIVILEGED, "postgres", "-F", "-D", data, "-h", "127.0.0.1", "-p", port, "-k", folder];
  await startServer(home, server, /ready to accept connections/);
  Object.assign(home.env, { POSTGRES_PORT: port, POSTGRES_SOCKETS: folder });
}

export async function redisServer(home: Home): Promise<void> {
  const port = await freePort();
  await startServer(home, ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""], /Ready to accept/);
  home.env.REDIS_PORT = port;
}
