import { join } from "node:path";
import type { HomeOptions } from "./home.ts";
import { makeHome, RpcPi } from "./index.ts";

export interface SetUpOptions extends HomeOptions {
  /** Files in the home folder, by relative path. */
  own?: Record<string, string | object>;
  args?: string[];
}

/** A repository, and a home with another agent's files in it. */
export async function makeSetUp(options: SetUpOptions = {}) {
  const home = await makeHome(options);
  for (const [path, content] of Object.entries(options.own ?? {})) home.write(join(home.home, path), content);
  await home.exec("git", ["init", "-q"]);
  return home;
}

export async function startSetUp(options: SetUpOptions = {}) {
  const home = await makeSetUp(options);
  return { home, model: home.model, pi: await RpcPi.start(home, ...(options.args ?? [])) };
}

/** Says yes to `/rig trust`, and returns what it showed. */
export async function trust(pi: RpcPi): Promise<string> {
  const { onDialog } = pi;
  const from = pi.dialogs.length;
  pi.onDialog = ({ method }) => (method === "confirm" ? true : "Yes");
  await pi.command("/rig trust");
  pi.onDialog = onDialog;
  return JSON.stringify(pi.dialogs.slice(from));
}
