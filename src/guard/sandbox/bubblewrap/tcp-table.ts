// The kernel's list of TCP sockets, for the network namespace of a process.
import { readFile } from "node:fs/promises";

const ROW = /^ *\d+: ([0-9A-F]+):([0-9A-F]{4}) [0-9A-F]+:([0-9A-F]{4}) (\w\w)(?: +\S+){5} +(\d+)/gm;
const LISTENING = "0A";
const IPV6_LOOPBACK = /^0{24}01000000$/;
/** Every address, or 127.0.0.1 in either family. */
const REACHED_BY_LOOPBACK = /^(0+|(0{16}FFFF0000)?0100007F)$/;

interface Row {
  address: string;
  port: number;
  remotePort: number;
  isListening: boolean;
  inode: string;
}

async function rowsOf(pid: number | "self"): Promise<Row[]> {
  // Without IPv6 there is no tcp6.
  const read = (name: string): Promise<string> => readFile(`/proc/${pid}/net/${name}`, "utf8").catch(() => "");
  const tables = await Promise.all(["tcp6", "tcp"].map(read));
  return [...tables.join("").matchAll(ROW)].map(([, address = "", port = "", remotePort = "", state, inode = ""]) => ({
    address,
    port: Number.parseInt(port, 16),
    remotePort: Number.parseInt(remotePort, 16),
    isListening: state === LISTENING,
    inode,
  }));
}

/** Each port that listens on the loopback, with an address that reaches it. */
export async function listeningPorts(pid: number | "self"): Promise<Map<number, string>> {
  const ports = new Map<number, string>();
  for (const { address, port, isListening } of await rowsOf(pid)) {
    if (isListening && IPV6_LOOPBACK.test(address)) ports.set(port, "::1");
    if (isListening && REACHED_BY_LOOPBACK.test(address)) ports.set(port, "127.0.0.1");
  }
  return ports;
}

/** The number of the socket that is connected from one port to the other. */
export async function inodeOf(pid: number, from: number | undefined, to: number): Promise<string | undefined> {
  return (await rowsOf(pid)).find(({ port, remotePort }) => port === from && remotePort === to)?.inode;
}
