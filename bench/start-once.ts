import type { Home } from "../test/harness/home.ts";
import { RpcPi } from "../test/harness/rpc.ts";
import { residentMegabytes } from "./measure.ts";

export interface Start {
  ms: number;
  megabytes: number;
}

/** From the start of the process to its first model request. */
export async function startOnce(home: Home): Promise<Start> {
  const requested = Promise.withResolvers<Start>();
  const began = performance.now();
  const pi = new RpcPi(home, ["--no-session"]);
  home.model.script(({ receivedAt }) => {
    requested.resolve({ ms: receivedAt - began, megabytes: residentMegabytes(pi.child.pid) });
    return "Done.";
  });
  await pi.prompt("Hello");
  await pi.quit();
  return requested.promise;
}
