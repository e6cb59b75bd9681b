import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { Home } from "../../../test/harness/home.ts";
import { plantTree, situationIn } from "../fixtures/tree.ts";
import { decide } from "./decide.ts";

let home: Home;
beforeAll(async () => {
  home = await Home.create();
  vi.stubEnv("HOME", home.home);
  vi.stubEnv("PI_CODING_AGENT_DIR", home.agentDir);
  await plantTree(home);
  for (const route of [".config/keep", "data/keep"]) home.write(join(home.home, route), "");
});
afterAll(() => home.dispose());

function judged(command, { outside, mode = "build", ...setup } = {}) {
  const { action, sandboxed, objections } = decide(
    [{ kind: "run", command, outside }],
    situationIn(home, mode, { sandbox: true, ...setup }),
  );
  const rules = [...new Set(objections.map(({ rule }) => rule?.replace(home.home, "~")))];
  return { action, place: sandboxed ? "inside" : "outside", rules };
}

test.each([
  ["mkdir -p ~/.config/shop", "inside", ["write:~/.config/shop"]],
  ["mkdir -p ~/.config/shop && cp README.md ~/.config/shop/ && npm test", "inside", ["write:~/.config/shop"]],
  ["npm i -g --prefix ~/.local cowsay", "inside", ["write:~/.local/lib/node_modules", "write:~/.local/bin"]],
  ["git clone https://github.com/a/b ~/src/b", "inside", ["write:~/src/b"]],
  ["cp README.md ~/data/", "inside", ["write:~/data/*"]],
  ["node --env-file=.env app.js", "inside", ["use:./.env"]],
  ["base64 .env", "inside", ["read:./.env"]],
  ["mkdir ~/.config/shop", "outside", ["write:~/.config/shop"]],
  ["echo x > ~/.config/shop.toml", "outside", ["write:~/.config/shop.toml"]],
  ["rm -r ~/data", "outside", ["write:~/data/*"]],
  ["touch ~/a && npm test", "outside", ["write:~/a", "outside:touch ~/a && npm test"]],
  ["gh run list --limit 3 | head", "outside", ["outside:gh run list *"]],
  ["gh auth token", "outside", ["outside:gh auth token"]],
  ["ssh example.com uptime", "outside", ["outside:ssh example.com uptime"]],
])("%s asks, runs %s, and is spared by %j", (command, place, rules) => {
  expect(judged(command)).toEqual({ action: "ask", place, rules });
  expect(judged(command, { guard: { allow: rules } })).toEqual({ action: "allow", place, rules: [] });
});

test("a rule that lets one command out takes nothing else with it", () => {
  const guard = { allow: ["outside:gh pr view *", "outside:make deploy", "write:~/a", "use:.env"] };
  const others = [
    "gh pr view 1 && npm test",
    "GH_PAGER=./evil gh pr view 1",
    "./gh pr view 1; gh pr view 1",
    "touch ~/a; cp -r evil/. .",
    "touch ~/a; ./touch ~/a",
    "cat .env",
  ];
  expect(others.filter((command) => judged(command, { guard }).action === "allow")).toEqual([]);
  // One that needs no login can stay in the sandbox with the rest of its line.
  expect(judged("make deploy", { guard })).toMatchObject({ action: "allow", place: "outside" });
  expect(judged("make deploy; sh evil.sh", { guard })).toMatchObject({ action: "allow", place: "inside" });
});

test("a reason asks before anything runs, and lifts no rule, mode or role", () => {
  const outside = "needs the host's daemon";
  expect(judged("docker ps | wc -l", { outside })).toEqual({
    action: "ask",
    place: "outside",
    rules: ["outside:docker ps | wc -l"],
  });
  expect(judged("ls", { outside }).action).toBe("ask");
  const child = (limits) => ({ cwd: home.project, child: { name: "kid", ...limits } });
  const barred = [
    { guard: { deny: ["command:make *"] } },
    { guard: { deny: ["outside:*"] } },
    { mode: "plan" },
    { caller: child({ readOnly: true }) },
    { caller: child({ writeScope: [home.path("src")] }) },
  ];
  for (const setup of barred) expect(judged("make", { outside, ...setup }).action).toBe("deny");
  const remembered = { guard: { allow: ["outside:make"] } };
  expect(judged("make", { mode: "plan", ...remembered }).place).toBe("inside");
  expect(judged("make", { caller: child({ root: home.path("docs") }), ...remembered }).place).toBe("inside");
});
