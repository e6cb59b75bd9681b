// What the stand-ins share: folders beside the home, free ports, and servers that end with the home.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Home } from "../../../test/harness/home.ts";
import { listen, until } from "../../../test/harness/server.ts";

/** The bare repositories behind every git remote. */
export function remotesOf(home: Home): string {
  return join(home.root, "remotes");
}

/** It lasts through every round. */
export function folderFor(home: Home, name: string): string {
  const folder = join(home.root, name);
  mkdirSync(folder, { recursive: true });
  return folder;
}

export async function freePort(): Promise<string> {
  const server = await listen(() => {});
  server.close();
  return new URL(server.url).port;
}

export async function runOnHost(home: Home, [program = "", ...args]: string[]): Promise<void> {
  const { code, stderr } = await home.exec(program, args);
  if (code !== 0) throw new Error(`${program} failed: ${stderr}`);
}

/** Returns once the server has printed `ready`. */
export async function startServer(home: Home, [program = "", ...args]: string[], ready: RegExp): Promise<void> {
  const server = spawn(program, args, { cwd: home.root, env: home.env, stdio: ["ignore", "pipe", "pipe"] });
  const exited = once(server, "exit");
  home.onDispose(async () => {
    server.kill("SIGINT");
    await exited;
  });
  let log = "";
  for (const stream of [server.stdout, server.stderr]) {
    stream.on("data", (chunk) => {
      log += chunk;
    });
  }
  await until(() => ready.test(log) || server.exitCode !== null, `${program} to start`);
  if (server.exitCode !== null) throw new Error(`${program} did not start: ${log}`);
}

/** For a server that a step starts. */
export async function sparePort(home: Home): Promise<void> {
  home.env.SPARE_PORT = await freePort();
}
