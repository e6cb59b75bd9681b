import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { JobFailure, runIsolated } from "./isolate.ts";

const job = { headers: { Name: "value" }, body: "text", label: "test" };
const answer = { content: [{ text: "Name: value\n\ntext" }] };
const options = { timeoutMs: 60_000 };

test("a crash fails only its own job", async () => {
  expect(await runIsolated("output", job, options)).toMatchObject(answer);
  const children = execFileSync("pgrep", ["-P", `${process.pid}`, "-f", "output.worker"], { encoding: "utf8" });
  const pid = Number(children);
  process.kill(pid, "SIGSTOP");
  const doomed = runIsolated("output", job, options);
  process.kill(pid, "SIGKILL");
  await expect(doomed).rejects.toThrow(new JobFailure("The converter crashed (SIGKILL)."));
  expect(await runIsolated("output", job, options)).toMatchObject(answer);
});

test("more jobs than processes all finish, and an abort stops one", async () => {
  const controller = new AbortController();
  const aborted = runIsolated("output", job, { ...options, signal: controller.signal });
  controller.abort(new Error("Stopped."));
  await expect(aborted).rejects.toThrow("Stopped.");
  const results = await Promise.all(Array.from({ length: 5 }, () => runIsolated("output", job, options)));
  expect(results).toMatchObject(Array(5).fill(answer));
});
