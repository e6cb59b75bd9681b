import { packagePath } from "../../src/kit/storage/paths.ts";
import { makeHome, RpcPi } from "./index.ts";

export const MOCK = [process.execPath, packagePath("test/harness/language-server.ts")];

/** Real Pi, with language-server.ts serving `.x` files. */
export async function startWithMock(
  faults: string[],
  files: Record<string, string>,
  { timeout = 30_000, mode = "yolo+", lsp = {}, route = {} } = {},
) {
  const home = await makeHome({ files, settings: { lsp: { afterEditMs: 20_000, ...lsp } } });
  const mock = { command: [...MOCK, ...faults], extensions: [".x"], diagnosticsSettleMs: 0, ...route };
  home.write(`${home.agentDir}/pi-lsp.json`, { timeout, servers: { mock } });
  const pi = await RpcPi.start(home, "--perm", mode);
  const check = async (path = "a.x") => (await pi.useTool("lsp_diagnostics", { paths: [path] })).text;
  return { home, pi, check };
}
