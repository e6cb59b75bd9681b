import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { makeHome } from "../../test/harness/index.ts";
import { splitModel, wantedModel } from "./models.ts";
import { parseRole } from "./role.ts";
import { findRole, loadRoles, problemsOf } from "./roles.ts";
import { Scheduler } from "./scheduler.ts";
import { scopeContains, scopesOverlap } from "./scopes.ts";

const parse = (text) => {
  const { text: _text, ...role } = parseRole({ source: "user", path: "x.md", name: "x" }, text);
  return role;
};

test("a role reads the same however it was typed", () => {
  const clean = parse("---\ntools: read, bash\nreadOnly: true\n---\nLook.\nTell.");
  expect(clean).toMatchObject({ tools: ["read", "bash"], readOnly: true, instructions: "Look.\nTell." });
  expect(parse("\n---\r\nTools: [read, bash]\r\nread-only: Yes\r\n---\r\n\r\nLook.\r\nTell.\r\n")).toEqual(clean);
  expect(parse("---\ntools:\u00a0read, bash\nreadOnly: true\n---\nLook.\nTell.")).toEqual(clean);
  expect(parse('---\ntools: "*"\n---\nDo.').tools).toBeUndefined();
  expect(() => parse("---\nthinking: hard\n---\nLook.")).toThrow("one of off,");
  expect(parse("---\ntools: []\n---\nThink.").tools).toEqual([]);
  expect(() => parse("---\nreadOnly: ture\n---\nLook.")).toThrow("true or false");
  expect(() => parse("---\nreadOnly: true\nLook.")).toThrow("no closing");
});

test("twenty roles ship, and a broken override is named, not passed over", async () => {
  const home = await makeHome();
  vi.stubEnv("PI_CODING_AGENT_DIR", home.agentDir);
  const shipped = loadRoles(home.project);
  expect([shipped.roles.size, problemsOf(shipped)]).toEqual([20, []]);
  home.write(`${home.agentDir}/agents/Implementer.md`, "---\ntools: [read\n---\nGo.");
  expect(() => findRole(loadRoles(home.project), "implementer")).toThrow(/Implementer\.md cannot be used/);
});

test("a role answers to its file's name, which the model is shown, and a mistyped key is reported", async () => {
  const home = await makeHome({ files: { ".pi/agents/db.md": "---\nname: migrator\nreadOnyl: true\n---\nGo." } });
  vi.stubEnv("PI_CODING_AGENT_DIR", home.agentDir);
  const catalogue = loadRoles(home.project);
  expect(findRole(catalogue, "db")).toBe(findRole(catalogue, "migrator"));
  expect(problemsOf(catalogue)).toEqual([expect.stringMatching(/db\.md .*ignored: readOnyl/)]);
});

test("the user's choice of model comes before the call's", () => {
  const agent = { role: "scout", model: "p/asked:low" };
  expect(wantedModel(agent, {}, "off")).toBe("p/asked:low");
  expect(wantedModel(agent, {}, "inherit-model")).toBe(":low");
  expect(wantedModel(agent, {}, "inherit-all")).toBe("");
  expect(wantedModel(agent, { scout: "p/role" }, "p/rewired")).toBe("p/role");
  expect(wantedModel({ ...agent, pinnedModel: "p/pinned" }, { scout: "p/role" }, "off")).toBe("p/pinned");
  expect(splitModel("ollama/qwen:7b")).toEqual({ name: "ollama/qwen:7b", effort: undefined });
});

test("write scopes overlap and nest by path, not by spelling", () => {
  expect(scopesOverlap(["/p/src/**/*.ts"], ["/p/src/a/b.ts"])).toBe(true);
  expect(scopesOverlap(["/p/src"], ["/p/src2"])).toBe(false);
  expect(scopeContains(["/p/src/**"], ["/p/src/a/*.ts"])).toBe(true);
  expect(scopeContains(["/p/src/*.ts"], ["/p/src/a.js"])).toBe(false);
});

test("the scheduler never passes its limit, and admits everyone who stays, in order", async () => {
  const waiter = fc.record({ leaves: fc.boolean(), isLimited: fc.boolean() });
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: 1, max: 4 }), fc.array(waiter), async (limit, waiters) => {
      const scheduler = new Scheduler(() => limit);
      const admitted = [];
      let running = 0;
      const runs = waiters.map(async ({ leaves, isLimited }, index) => {
        const controller = new AbortController();
        const turn = scheduler.acquire(controller.signal);
        if (leaves) controller.abort();
        await turn;
        admitted.push(index);
        expect(++running).toBeLessThanOrEqual(limit);
        await Promise.resolve(isLimited ? scheduler.slowDown() : scheduler.speedUp());
        running--;
        scheduler.release();
      });
      const outcomes = await Promise.allSettled(runs);
      expect(outcomes.filter(({ reason }) => reason && reason.name !== "AbortError")).toEqual([]);
      expect(admitted).toEqual(waiters.flatMap(({ leaves }, index) => (!leaves || index < limit ? [index] : [])));
    }),
    { seed: 4 },
  );
});
