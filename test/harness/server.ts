import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";

export interface LoopbackServer {
  /** `http://127.0.0.1:<port>` */
  url: string;
  close(): void;
}

export async function listen(handler: RequestListener): Promise<LoopbackServer> {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}

/** Polls until `probe` gives something truthy. The limit only bounds a hang. */
export async function until<Value>(
  probe: () => Value | Promise<Value>,
  describe: string | (() => string) = String(probe),
  limitMs = 45_000,
): Promise<NonNullable<Value>> {
  const deadline = Date.now() + limitMs;
  for (;;) {
    const value = await probe();
    if (value) return value;
    if (Date.now() > deadline)
      throw new Error(`Still waiting for ${typeof describe === "string" ? describe : describe()}`);
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
}
