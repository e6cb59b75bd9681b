// The Unix sockets of programs outside, such as a database or tmux. A read-only mount does not stop a connection.
import { lstatSync, readFileSync, statSync, unlinkSync } from "node:fs";
import { attempt, disk } from "../../../kit/process/disk.ts";

const ROW = /^\S+ \S+ \S+ (\S+) (\S+) \S+ +\d+ (\/.*)$/gm;
const ACCEPTS = "00010000";
const STREAM = "0001";
/** Most programs try these in passing and do without them, so they are closed with no question. */
const DESKTOP =
  /\/(systemd|dbus|nscd|udev|snapd[\w-]*|avahi-daemon|cups|pulse|at-spi|gnupg|keyring|sss|\.X11-unix|\.ICE-unix)(\/|\.socket$)|\/(bus|wayland-\d+|pipewire-\d[\w-]*)$/;

export interface OutsideSocket {
  path: string;
  /** A connection to it is put to the user. */
  isService: boolean;
}

export function outsideSockets(): OutsideSocket[] {
  const sockets = new Map<string, boolean>();
  // It may belong to another network namespace, and is then not listed.
  if (process.env.SSH_AUTH_SOCK) sockets.set(process.env.SSH_AUTH_SOCK, true);
  for (const [, flags, type, path = ""] of readFileSync("/proc/net/unix", "utf8").matchAll(ROW)) {
    const isService = flags === ACCEPTS && type === STREAM && !DESKTOP.test(path);
    sockets.set(path, isService || sockets.get(path) === true);
  }
  const isSocket = (path: string): boolean => attempt(() => statSync(path).isSocket()) === true;
  const reachable = [...sockets].filter(([path]) => !/^\/(dev|proc)\//.test(path) && isSocket(path));
  return reachable.map(([path, isService]) => ({ path: disk.real(path), isService }));
}

/** Where a socket went away just before it was covered, bubblewrap leaves a file, which keeps it from coming back. */
export function removeStrayMountPoints(sockets: readonly OutsideSocket[]): void {
  for (const { path } of sockets) {
    const stats = attempt(() => lstatSync(path, { throwIfNoEntry: false }));
    const isStray = stats?.isFile() && stats.size === 0 && (stats.mode & 0o222) === 0;
    if (isStray) attempt(() => unlinkSync(path));
  }
}
