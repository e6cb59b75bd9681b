// Runs in the sandbox's network namespace, and hands Pi sockets that belong to it.
import { connect, createServer } from "node:net";

export interface RelayOrder {
  id: number;
  action: "listen" | "connect";
  host: string;
  port: number;
}

process.on("message", ({ id, action, host, port }: RelayOrder) => {
  const fail = (error: Error): unknown => process.send?.({ id, error: error.message });
  if (action === "listen") {
    const server = createServer().on("error", fail);
    server.listen(port, host, () => process.send?.({ id }, server, () => server.close()));
  } else {
    // Paused, so that a server's greeting is left for Pi to read.
    const socket = connect(port, host).pause().on("error", fail);
    socket.once("connect", () => process.send?.({ id }, socket));
  }
});
