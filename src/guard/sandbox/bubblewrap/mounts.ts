// An access plan as bubblewrap's arguments.
import { connect } from "node:net";
import { delimiter } from "node:path";
import { disk } from "../../../kit/process/disk.ts";
import type { Job } from "../backend.ts";
import { type Entry, entryFor } from "../plan/access-plan.ts";
import type { Cell } from "./cell.ts";
import { holdWhileAsking } from "./hold.ts";
import type { OutsideSocket } from "./sockets.ts";

/** Holds the sockets of the system's services, also those that start later. */
const RUN = "/run";

export async function mountArguments(job: Job, cell: Cell, outside: OutsideSocket[]): Promise<string[]> {
  const { entries } = job.plan;
  const isRootWritable = entries.some(({ path, access }) => path === "/" && access === "write");
  const run: Entry[] = disk.kind(RUN) ? [{ path: RUN, access: "hide", isFolder: true }] : [];
  const below = [...run, ...entries.filter(({ path }) => path !== "/")];
  const sockets = await Promise.all(outside.map((socket) => socketMount(socket, job, cell)));
  // Last, since what is shown inside a hidden folder needs its mount point made first.
  const hiddenFolders = below.filter(({ access, isFolder }) => access === "hide" && isFolder);
  return [
    ...[isRootWritable ? "--bind" : "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"],
    ...below.flatMap((entry) => mount(entry, cell)),
    ...programsUnderRun().flatMap((folder) => ["--ro-bind-try", folder, folder]),
    ...sockets.flat(),
    ...hiddenFolders.flatMap(({ path }) => ["--remount-ro", path]),
  ];
}

function mount({ path, access, isFolder, content }: Entry, cell: Cell): string[] {
  switch (access) {
    case "write":
      return ["--bind-try", path, path];
    case "read":
      return content === undefined ? ["--ro-bind-try", path, path] : ["--ro-bind", cell.file(content), path];
    case "scratch":
      return ["--tmpfs", path];
    case "placeholder":
      return ["--ro-bind", cell.ignoredFolder(), path];
    case "hide":
      // A read-only mount would keep no access time. The stand-in's mode refuses a write.
      return isFolder ? ["--tmpfs", path] : ["--bind", cell.watchedFile(path, content ?? ""), path];
  }
}

async function socketMount({ path, isService }: OutsideSocket, job: Job, cell: Cell): Promise<string[]> {
  if (job.plan.sockets.includes(path)) return ["--ro-bind-try", path, path];
  if (entryFor(job.plan, path)?.access === "hide") return [];
  if (!isService) return path.startsWith(`${RUN}/`) ? [] : ["--ro-bind", "/dev/null", path];
  const isAllowed = (gone: AbortSignal): Promise<boolean> => job.admit({ socket: path }, gone);
  const standIn = await cell.socket((client) => void holdWhileAsking(client, isAllowed, () => connect(path)));
  return ["--ro-bind", standIn, path];
}

/** Version managers and NixOS keep programs there, by way of links that are no longer there. */
function programsUnderRun(): string[] {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return folders.filter((folder) => folder.startsWith(`${RUN}/`) && disk.kind(folder));
}
