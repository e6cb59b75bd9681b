import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { makeHome } from "../../test/harness/index.ts";
import { lacksSandbox } from "../../test/harness/sandbox.ts";

test("pi-rig check explains a command, quoted or not, and answers lines of JSON in step", async () => {
  const home = await makeHome({ settings: { guard: { mode: "smart", deny: ["command:make *"] } } });
  expect((await home.cli(["check", "touch", "-c", "a b"])).stdout).toBe("ask: `touch -c a b` changes files\n");
  expect(JSON.parse((await home.cli(["check", "touch a", "--perm", "Plan", "--json"])).stdout).decision).toBe("deny");

  const { code, stdout } = await home.cli(["check", "--json"], '\ufeff"ls"\r\n\r\nls\n"ls\\ntouch a"\n"make"');
  expect(
    stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toEqual([
    { command: "ls", decision: "allow", reason: expect.any(String) },
    { command: "ls", decision: "deny", reason: expect.stringContaining("line 3 is not a JSON string") },
    { command: "ls\ntouch a", decision: "ask", reason: "`touch a` changes files" },
    { command: "make", decision: "deny", reason: expect.stringContaining('"command:make *"') },
  ]);
  expect([code, existsSync(home.path("a"))]).toEqual([1, false]);
  expect(await home.cli(["check", "--perm", "smrt", "ls"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("not a mode"),
  });
});

test.skipIf(lacksSandbox())("pi-rig check knows whether build has a sandbox (bubblewrap)", async () => {
  const home = await makeHome();
  expect(await home.cli(["check", "make"])).toEqual({ code: 0, stdout: "allow: runs sandboxed\n", stderr: "" });
});
