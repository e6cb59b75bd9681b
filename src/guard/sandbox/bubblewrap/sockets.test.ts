import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:net";
import { expect, test } from "vitest";
import { makeHome } from "../../../../test/harness/index.ts";
import { lacksSandbox } from "../../../../test/harness/sandbox.ts";
import { outsideSockets, removeStrayMountPoints } from "./sockets.ts";

test.skipIf(lacksSandbox())(
  "the file that bubblewrap leaves for a socket that went away is removed, and no other",
  async () => {
    const home = await makeHome();
    const paths = ["gone", "replaced"].map((name) => home.path(name));
    const servers = paths.map((path) => createServer().listen(path));
    await once(servers[1], "listening");
    const sockets = outsideSockets().filter(({ path }) => paths.includes(path));
    await Promise.all(servers.map((server) => once(server.close(), "close")));
    spawnSync("bwrap", ["--unshare-user", "--dev-bind", "/", "/", "--ro-bind", "/dev/null", paths[0], "true"]);
    home.write("replaced", "");
    expect(paths.map(existsSync)).toEqual([true, true]);
    removeStrayMountPoints(sockets);
    expect(paths.map(existsSync)).toEqual([false, true]);
  },
);
