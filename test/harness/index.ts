// What a test imports. Everything started here ends with the test.
import type { RequestListener } from "node:http";
import { onTestFinished } from "vitest";
import { findProgram } from "../../src/kit/process/processes.ts";
import { Home, type HomeOptions } from "./home.ts";
import { RpcPi } from "./rpc.ts";
import { listen } from "./server.ts";

export { call } from "./model.ts";
export { RpcPi } from "./rpc.ts";
export { until } from "./server.ts";
export { Terminal } from "./terminal.ts";

export async function makeHome(options?: HomeOptions): Promise<Home> {
  const home = await Home.create(options);
  onTestFinished(() => home.dispose());
  return home;
}

/** A throwaway home with Pi running in RPC mode. */
export async function startPi(options: HomeOptions & { args?: string[] } = {}) {
  const home = await makeHome(options);
  return { home, model: home.model, pi: await RpcPi.start(home, ...(options.args ?? [])) };
}

/** Serves on loopback and returns the origin. */
export async function serve(handler: RequestListener): Promise<string> {
  const server = await listen(handler);
  onTestFinished(server.close);
  return server.url;
}

/** For `test.skipIf`. Name the program in the test's title. In CI nothing is skipped, so the test fails. */
export function lacks(...programs: string[]): boolean {
  return !process.env.CI && programs.some((program) => !findProgram(program));
}
