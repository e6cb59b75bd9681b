import { spawnSync } from "node:child_process";

/**
 * For `test.skipIf`; name bubblewrap in the test's title. Unlike a missing program, a kernel or container
 * that forbids user namespaces cannot be mended by CI, so those tests are skipped there too.
 */
export function lacksSandbox(): boolean {
  const trial = ["--unshare-user", "--unshare-net", "--unshare-pid", "--dev-bind", "/", "/", "--proc", "/proc"];
  const nested = ["bwrap", "--unshare-user", "--ro-bind", "/", "/", "true"];
  const { status, error } = spawnSync("bwrap", [...trial, ...nested]);
  return error ? !process.env.CI : status !== 0;
}
