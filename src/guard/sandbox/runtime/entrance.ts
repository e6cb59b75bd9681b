// One port on the user's own loopback for every command's proxy. Any program can reach it, so each must give its token.
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { tokenOf } from "../proxy.ts";

const CHALLENGE = 'Basic realm="pi-rig"';

export class Entrance {
  /** By token. */
  readonly proxies = new Map<string, Server>();
  readonly #server = createServer({ requestTimeout: 0 }).unref();

  /** Resolves to its port. */
  async open(): Promise<number> {
    this.#server.on("connection", (socket) => socket.unref());
    this.#server.on("request", (incoming, response) => {
      const proxy = this.proxies.get(tokenOf(incoming) ?? "");
      if (proxy) proxy.emit("request", incoming, response);
      else response.writeHead(407, { "proxy-authenticate": CHALLENGE }).end();
    });
    this.#server.on("connect", (incoming, client, head) => {
      const proxy = this.proxies.get(tokenOf(incoming) ?? "");
      const refusal = `HTTP/1.1 407 Token needed\r\nProxy-Authenticate: ${CHALLENGE}\r\nConnection: close\r\n\r\n`;
      if (proxy) proxy.emit("connect", incoming, client, head);
      else client.on("error", () => {}).end(refusal);
    });
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    return (this.#server.address() as AddressInfo).port;
  }

  close(): void {
    this.#server.close();
  }
}
