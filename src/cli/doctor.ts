import { parseArgs } from "node:util";
import {
  createAgentSession,
  DefaultResourceLoader,
  getAgentDir,
  ProjectTrustStore,
  SessionManager,
  SettingsManager,
} from "@earendil-works/pi-coding-agent";
import { packagePath } from "../kit/storage/paths.ts";

/** Loads the rig into a real Pi session, beside the user's other packages, and runs `/rig doctor` there. */
export async function run(args: string[]): Promise<number> {
  const { values } = parseArgs({ args, options: { json: { type: "boolean" }, online: { type: "boolean" } } });
  const cwd = process.cwd();
  const agentDir = getAgentDir();
  const projectTrusted = new ProjectTrustStore(agentDir).get(cwd) === true;
  const settingsManager = SettingsManager.create(cwd, agentDir, { projectTrusted });
  const resourceLoader = new DefaultResourceLoader({
    cwd,
    agentDir,
    settingsManager,
    additionalExtensionPaths: [packagePath()],
  });
  await resourceLoader.reload();
  const failed = resourceLoader.getExtensions().errors.map(({ path, error }) => `${path}: ${error}`);
  if (failed.length > 0) throw new Error(`Pi cannot start. Mend or remove these extensions:\n${failed.join("\n")}`);

  const sessionManager = SessionManager.inMemory(cwd);
  const { session } = await createAgentSession({ cwd, agentDir, settingsManager, resourceLoader, sessionManager });
  try {
    await session.bindExtensions({ mode: "print" });
    // Pi would send an unknown command to the model.
    if (!session.extensionRunner.getCommand("rig")) throw new Error('Set "doctor": { "enabled": true } in rig.json.');
    await session.prompt(["/rig doctor", ...Object.keys(values).map((flag) => `--${flag}`)].join(" "));
  } finally {
    await session.extensionRunner.emit({ type: "session_shutdown", reason: "quit" });
    session.dispose();
  }
  return Number(process.exitCode ?? 0);
}
