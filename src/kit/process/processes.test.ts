import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { expect, test } from "vitest";
import { until } from "../../../test/harness/index.ts";
import { run } from "./processes.ts";

function isRunning(pid) {
  try {
    return !execFileSync("ps", ["-o", "stat=", "-p", `${pid}`], { encoding: "utf8" })
      .trim()
      .startsWith("Z");
  } catch {
    return false;
  }
}

test("run gives the output and code, and ends what the program left behind", async () => {
  const result = await run("sh", ["-c", "sleep 300 & echo $!; cat >&2; exit 3"], { timeoutMs: 60_000, input: "in" });
  expect(result).toMatchObject({ code: 3, stderr: "in" });
  await until(() => !isRunning(Number(result.stdout)));
});

test("a passed bound, an abort and a missing program are errors", async () => {
  await expect(run("sleep", ["300"], { timeoutMs: 50 })).rejects.toThrow("did not finish within 0.05 s");
  await expect(run("yes", [], { timeoutMs: 60_000, maxBytes: 1000 })).rejects.toThrow("more than 1,000 bytes");
  await expect(run("sleep", ["300"], { timeoutMs: 60_000, signal: AbortSignal.timeout(10) })).rejects.toThrow(
    "aborted",
  );
  await expect(run("no-such-program", [], { timeoutMs: 60_000 })).rejects.toThrow("not installed");
});

test("a group ends when its owner is killed outright", async () => {
  const script = `import { spawnGroup } from ${JSON.stringify(import.meta.resolve("./processes.ts"))};
    spawnGroup("true", []).on("exit", () => spawnGroup("sh", ["-c", "sleep .2; sleep 300 & echo $!; wait"], { stdio: "inherit" }));`;
  const owner = spawn(process.execPath, ["--input-type=module", "-e", script]);
  const grandchild = Number((await once(owner.stdout, "data"))[0]);
  expect(isRunning(grandchild)).toBe(true);
  owner.kill("SIGKILL");
  await until(() => !isRunning(grandchild));
});
