// Which command each sandboxed process belongs to. A daemon can leave its group and clear its variables, but not its mounts.
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { attempt } from "../../../kit/process/disk.ts";

/** A link in each command's own `/dev`, which leads to the command's id. */
export const MARK = "/dev/.pi-rig";

/** `table` is a mounted `/proc`. */
export function processesOf(id: string, table: string): number[] {
  return idsIn(table).filter((pid) => markOf(pid, table) === id && isRunning(pid, table));
}

/** The id of the command that has this socket open. */
export function ownerOf(inode: string, table: string): string | undefined {
  const hasSocket = (pid: number): boolean => {
    const folder = `${table}/${pid}/fd`;
    const descriptors = attempt(() => readdirSync(folder)) ?? [];
    return descriptors.some((name) => attempt(() => readlinkSync(`${folder}/${name}`)) === `socket:[${inode}]`);
  };
  const owner = idsIn(table).find(hasSocket);
  return owner === undefined ? undefined : markOf(owner, table);
}

function idsIn(table: string): number[] {
  return (attempt(() => readdirSync(table)) ?? []).map(Number).filter((pid) => pid > 1);
}

function markOf(pid: number, table: string): string | undefined {
  return attempt(() => readlinkSync(`${table}/${pid}/root${MARK}`));
}

function isRunning(pid: number, table: string): boolean {
  return /\) [^Z] [^)]*$/.test(attempt(() => readFileSync(`${table}/${pid}/stat`, "utf8")) ?? "");
}

export function isSandboxed(pid: number): boolean {
  return markOf(pid, "/proc") !== undefined;
}
