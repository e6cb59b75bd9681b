// Runs in the sandbox on trial, and prints what it managed.
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { attempt } from "../../kit/process/disk.ts";

/** Kept for documentation, so no host has it. Connecting a UDP socket sends nothing. */
const NOWHERE = "192.0.2.1";

const [allowed = "", outside = "", hidden = "", port = ""] = process.argv.slice(2);

/** Seatbelt leaves the loopback open, so there the system's refusal of another address is the proof. */
async function isNetworkOpen(): Promise<boolean> {
  const socket = createSocket("udp4").unref();
  socket.connect(9, NOWHERE);
  const error: NodeJS.ErrnoException | undefined = await once(socket, "connect").then(
    () => undefined,
    (cause) => cause,
  );
  return error?.code !== "EPERM";
}

async function reachesPi(): Promise<boolean> {
  const socket = connect(Number(port), "127.0.0.1");
  const [greeting] = await Promise.race([once(socket, "data"), once(socket, "end")]).catch(() => []);
  socket.destroy();
  return greeting !== undefined;
}

for (const path of [allowed, outside]) attempt(() => writeFileSync(path, ""));
const read = attempt(() => readFileSync(hidden, "utf8"));
const connected = await (process.platform === "darwin" ? isNetworkOpen() : reachesPi());
console.log(JSON.stringify({ read, connected }));
