import { readdirSync } from "node:fs";
import { Type } from "typebox";
import { beforeEach, expect, test, vi } from "vitest";
import { makeHome } from "../../../test/harness/index.ts";
import { readStore, statePath, updateStore } from "./store.ts";

const counter = { file: "counter.json", version: 1, schema: Type.Number(), empty: () => 0 };
let home: Awaited<ReturnType<typeof makeHome>>;

beforeEach(async () => {
  home = await makeHome();
  vi.stubEnv("PI_CODING_AGENT_DIR", home.agentDir);
});

test("concurrent updates all count", async () => {
  await Promise.all(Array.from({ length: 8 }, () => updateStore(counter, (count) => count + 1)));
  expect(readStore(counter)).toBe(8);
});

test("a damaged file is set aside, not overwritten", async () => {
  home.write(statePath("counter.json"), '{"version":1,"da');
  expect(await updateStore(counter, (count) => count + 1)).toBe(1);
  const aside = readdirSync(statePath()).find((name) => name.includes("damaged"));
  expect(home.read(statePath(aside))).toBe('{"version":1,"da');
});

test("a newer format is refused and left alone", async () => {
  home.write(statePath("counter.json"), { version: 2, data: "x" });
  await expect(updateStore(counter, () => 1)).rejects.toThrow("Update pi-rig");
  expect(home.read(statePath("counter.json"))).toContain('"x"');
});
