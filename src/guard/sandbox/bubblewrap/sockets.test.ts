import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { expect, test } from "vitest";
import { makeHome } from "../../../../test/harness/index.ts";
import { lacksSandbox } from "../../../../test/harness/sandbox.ts";
import { putOnTrial } from "../trial.ts";
import { Bubblewrap } from "./backend.ts";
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

test.skipIf(lacksSandbox())("a socket that goes away during the trial of bubblewrap does not fail it", async () => {
  const home = await makeHome();
  home.write("brief/keep", "");
  const server = createServer().listen(home.path("brief/socket"));
  await once(server, "listening");
  const backend = await Bubblewrap.start(home.project);
  const enclose = async (job) => {
    const enclosure = await backend.enclose(job);
    server.close();
    rmSync(home.path("brief"), { recursive: true, force: true });
    return enclosure;
  };
  await expect(putOnTrial({ enclose }).finally(() => backend.stop())).resolves.toBeUndefined();
});
