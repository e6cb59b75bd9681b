// The user's own Postgres and Redis, running on the host.
import { chmodSync, mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Home } from "../../../test/harness/home.ts";
import { IS_ROOT } from "../programs.ts";
import { freePort, runOnHost, startServer } from "./host.ts";

/** Postgres does not run as root. */
export const UNPRIVILEGED = IS_ROOT ? ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"] : [];

export async function postgresServer(home: Home): Promise<void> {
  const port = await freePort();
  // In temp, which another user can reach. Postgres's own default for its socket is there too.
  const folder = mkdtempSync(join(tmpdir(), "rig-"));
  home.onDispose(() => rm(folder, { recursive: true, force: true }));
  // A folder for database sockets is open to every user.
  chmodSync(folder, 0o755);
  if (IS_ROOT) await runOnHost(home, ["chown", "nobody", folder]);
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
