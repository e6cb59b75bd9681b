// Joins the sandbox's loopback to the user's: its servers are reached from outside, and allowed services from inside.
import { readFile } from "node:fs/promises";
import { connect, createServer, type Server, type Socket } from "node:net";
import type { Duplex } from "node:stream";
import type { Namespaces } from "./namespaces.ts";

const LISTENING = /^ *\d+: ([0-9A-F]+):([0-9A-F]{4}) \S+ 0A /gm;

/** Each listening TCP port of a process's network namespace, with an address that reaches it. */
async function listeningPorts(pid: number | "self"): Promise<Map<number, string>> {
  // Without IPv6 there is no tcp6.
  const tables = await Promise.all(
    ["tcp6", "tcp"].map((name) => readFile(`/proc/${pid}/net/${name}`, "utf8").catch(() => "")),
  );
  const rows = [...tables.join("").matchAll(LISTENING)];
  return new Map(
    rows.map(([, address = "", port = ""]) => [
      Number.parseInt(port, 16),
      /^0{24}01/.test(address) ? "::1" : "127.0.0.1",
    ]),
  );
}

export function join(one: Duplex, other: Duplex): void {
  for (const [from, to] of [
    [one, other],
    [other, one],
  ] as const) {
    from.allowHalfOpen = true;
    from.on("error", () => to.destroy()).on("close", () => to.end());
    from.pipe(to);
  }
}

export class PortForwarder {
  /** Sandbox ports that are served on the user's loopback, unless something there has the number. */
  readonly outward = new Map<number, Server>();
  /** Ports on which Pi itself listens inside. */
  readonly own = new Set<number>();
  readonly #inward = new Map<number, Promise<Server | undefined>>();
  readonly #namespaces: Namespaces;

  constructor(namespaces: Namespaces) {
    this.#namespaces = namespaces;
  }

  async publish(): Promise<void> {
    const inside = await listeningPorts(this.#namespaces.pid);
    for (const [port, server] of this.outward) {
      if (inside.has(port) && server.listening) continue;
      server.close();
      this.outward.delete(port);
    }
    for (const [port, host] of inside) {
      if (this.outward.has(port) || this.own.has(port) || this.#inward.has(port)) continue;
      const server = createServer({ pauseOnConnect: true }, (client: Socket) => {
        client.on("error", () => {}).unref();
        this.#namespaces.connect(port, host).then(
          (inner) => join(client, inner.unref()),
          () => client.destroy(),
        );
      });
      // A port that is taken outside is tried again at the next look.
      this.outward.set(
        port,
        server
          .on("error", () => {})
          .listen(port, "127.0.0.1")
          .unref(),
      );
    }
  }

  /** What listens on the user's side, apart from the sandbox's own servers. */
  async services(): Promise<Map<number, string>> {
    return new Map([...(await listeningPorts("self"))].filter(([port]) => !this.outward.get(port)?.listening));
  }

  /** Makes exactly these services reachable inside. Each connection is put to `isAllowed` again. */
  async admit(services: Map<number, string>, isAllowed: (port: number) => Promise<boolean>): Promise<void> {
    for (const [port, server] of this.#inward) {
      if (services.has(port)) continue;
      this.#inward.delete(port);
      (await server)?.close();
    }
    for (const [port, host] of services) {
      if (this.#inward.has(port)) continue;
      const forward = async (client: Socket): Promise<void> => {
        client.allowHalfOpen = true;
        client.on("error", () => {}).unref();
        if (await isAllowed(port).catch(() => false)) join(client, connect(port, host).unref());
        else client.destroy();
      };
      // It fails when a sandboxed server has the port, which then comes first.
      const listening = this.#namespaces.listen(port).then(
        (server) => server.on("connection", forward),
        () => undefined,
      );
      this.#inward.set(port, listening);
    }
    await Promise.all(this.#inward.values());
  }

  isAdmitted(port: number): boolean {
    return this.#inward.has(port);
  }
}
