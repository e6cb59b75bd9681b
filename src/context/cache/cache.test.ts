import { readdirSync } from "node:fs";
import { join } from "node:path";
import { parse } from "jsonc-parser";
import { expect, test } from "vitest";
import { Conversation } from "../../../test/harness/conversation.ts";
import { makeHome, RpcPi } from "../../../test/harness/index.ts";
import { BranchFollower } from "../branch.ts";
import { withCompat } from "./fix.ts";
import { CacheLog } from "./log.ts";
import { cacheReport } from "./report.ts";

test("each miss names what changed, and totals follow the branch", () => {
  const talk = new Conversation();
  const follower = new BranchFollower(() => new CacheLog(() => undefined));
  const log = () => follower.read(talk.session);
  const ask = (cacheRead, extra = {}) => {
    talk
      .user("Go.")
      .reply("Done.", [], { usage: { input: 0, output: 5, cacheRead, cacheWrite: 10_000 - cacheRead }, ...extra });
    return cacheReport(log()).split("\n").at(-1);
  };
  const system = (patch) => talk.session.appendMessage({ role: "system", content: "", timestamp: 0, ...patch });
  ask(0);
  expect(ask(10_000)).toMatch(/100% +hit$/);
  const fork = talk.session.getLeafId();
  system({ toolsAdded: [{ name: "grep" }] });
  expect(ask(0)).toMatch(/missed 10\.0k: tools \(grep\)$/);
  system({ sections: { skills: "new" } });
  expect(ask(2000)).toMatch(/missed 8\.0k: system section skills$/);
  expect(ask(0)).toContain("no change in the session");
  expect(ask(0, { timestamp: Date.now() + 600_000 })).toMatch(/: idle for 10 min$/);
  expect(ask(0, { model: "other" })).toMatch(/: model \(was test\/test\)$/);
  for (let n = 0; n < 30; n++) ask(10_000);
  expect(log().recent).toHaveLength(20);
  talk.session.branch(fork);
  expect(cacheReport(log())).toContain("50% hit over 2 requests");
});

test.each(["", "{}", '{\r\n\t// mine\r\n\t"providers": {"p": {"apiKey": "k",},},\r\n}'])(
  "a model that models.json does not list gets an override: %j",
  (text) => {
    const after = withCompat(text, { provider: "p", id: "a.b" }, { flag: true }).text;
    expect(parse(after).providers.p.modelOverrides).toEqual({ "a.b": { compat: { flag: true } } });
    expect(after.includes("// mine")).toBe(text.includes("// mine"));
  },
);

test("a damaged models.json is not edited", () => {
  expect(() => withCompat('{"providers": {', { provider: "p", id: "a" }, { flag: true })).toThrow("line 1");
});

test("fix asks, keeps a backup and changes what Pi sends; the skill list can be shortened", async () => {
  const home = await makeHome();
  const description = `Tidies things. ${"More words. ".repeat(30)}`;
  home.write(join(home.agentDir, "skills/tidy/SKILL.md"), `---\nname: tidy\ndescription: ${description}\n---\nBody`);
  const path = join(home.agentDir, "models.json");
  const before = home.read(path);
  const pi = await RpcPi.start(home);
  expect(await pi.command("/cache doctor")).toMatch(/Retention.*Cache key.*Affinity/s);
  expect(await pi.command("/cache fix")).toContain("unchanged");
  expect(pi.dialogs[0].title).toContain('models.0.compat.promptCacheKeyMode: "enabled"');
  expect(home.read(path)).toBe(before);
  pi.onDialog = () => "Change it";
  expect(await pi.command("/cache fix")).toContain("The backup is");
  const backup = readdirSync(home.agentDir).find((name) => name.endsWith(".bak"));
  expect(home.read(join(home.agentDir, backup))).toBe(before);
  await pi.command("/cache skills on");
  await home.print("Hello");
  const request = home.model.requests.at(-1);
  expect(request.body.prompt_cache_key).toBeTypeOf("string");
  expect(request.system).toMatch(/skills\/NAME\/SKILL\.md:\n- tidy: Tidies things\..*…/);
  expect(request.system).not.toContain("<available_skills>");
  expect((await home.print("/cache-optimizer doctor")).stdout).toMatch(/Retention(?!.*Affinity)/s);
});
