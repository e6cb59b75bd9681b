import { execFileSync } from "node:child_process";
import { packagePath } from "../../src/kit/storage/paths.ts";

/** Pi loads the bundle, so it is rebuilt before every test run. */
export default function build(): void {
  execFileSync(process.execPath, [packagePath("scripts", "build.ts")], { stdio: "inherit" });
}
