// Which agents of a batch get a worktree.
import { randomBytes } from "node:crypto";
import { join, relative } from "node:path";
import { isWithin } from "../kit/storage/paths.ts";
import { statePath } from "../kit/storage/store.ts";
import { isActive, type Workspace } from "./ledger.ts";
import type { PlannedTask, Planner } from "./plan.ts";
import { scopesOverlap } from "./scopes.ts";
import type { TaskItem } from "./tools/task-parameters.ts";
import { findRepository } from "./workspace/folder.ts";

export async function assignWorkspaces(
  planned: PlannedTask[],
  items: TaskItem[],
  isChain: boolean,
  { ledger, parent }: Planner,
): Promise<void> {
  // A worktree's own children work in it.
  if (parent?.workspace) return;
  const working = ledger
    .all("job")
    .filter(isActive)
    .map((job) => ledger.agentOf(job));
  const rivals = [...working, ...(isChain ? [] : planned.map(({ agent }) => agent))].filter(
    (agent) =>
      agent.writeScope && !agent.readOnly && !(parent && (agent === parent || ledger.isVisible(parent, agent.id))),
  );
  const wanting = planned.filter(({ agent, role }, index) => {
    const wanted = items[index]?.workspace ?? (role.isIsolated ? "isolated" : "auto");
    if (wanted !== "auto" || agent.readOnly) return wanted === "isolated";
    return rivals.some((rival) => rival !== agent && scopesOverlap(agent.writeScope, rival.writeScope));
  });
  // The steps of a chain share one worktree, so that each sees what the last one did.
  const isolated =
    isChain && wanting.length > 0 ? planned.filter((_task, index) => items[index]?.workspace !== "shared") : wanting;
  const repositories = new Map<string, string>();
  for (const task of isolated) {
    const { agent } = task;
    const repository = repositories.get(agent.cwd) ?? (await findRepository(agent.cwd));
    repositories.set(agent.cwd, repository);
    const shared = isChain
      ? isolated.find(({ workspace }) => workspace?.repository === repository)?.workspace
      : undefined;
    const workspace = shared ?? planWorkspace(repository, agent.id);
    const move = (path: string): string => moveInto(workspace, path);
    task.workspace = workspace;
    task.agent = { ...agent, workspace: workspace.id, cwd: move(agent.cwd), writeScope: agent.writeScope?.map(move) };
  }
}

function planWorkspace(repository: string, agentId: string): Workspace {
  const id = `${agentId}-${randomBytes(3).toString("hex")}`;
  return { id, repository, path: statePath("worktrees", id), branch: `rig/${id}`, changed: 0 };
}

/** The worktree's counterpart of a path in the repository. */
export function moveInto({ repository, path: root }: Workspace, path: string): string {
  return isWithin(repository, path) && !isWithin(root, path) ? join(root, relative(repository, path)) : path;
}
