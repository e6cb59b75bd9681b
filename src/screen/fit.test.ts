import { visibleWidth } from "@earendil-works/pi-tui";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { fitRow } from "./fit.ts";

test.each([
  [30, "low-long  mid-long   high-long"],
  [28, "low  mid-long      high-long"],
  [20, "low  mid   high-long"],
  [14, "low  mid  high"],
  [13, "mid      high"],
  [8, "    high"],
])("at %i columns, segments shorten and then drop by priority", (width, expected) => {
  const [low, mid, high] = ["low", "mid", "high"].map((name, priority) => ({
    forms: [`${name}-long`, name],
    priority,
  }));
  expect(fitRow([low, mid], [high], width)).toBe(expected);
});

test("the room that a wide segment cannot use goes to a lower one", () => {
  const [diff, branch, mode] = ["+5", "a-long-branch", "build"].map((text, priority) => ({ forms: [text], priority }));
  expect(fitRow([branch, diff], [mode], 12)).toBe("+5     build");
});

test("a row never overflows", async () => {
  const text = fc.string({ unit: fc.constantFrom("a", "한", "🌹", "é"), minLength: 1, maxLength: 30 });
  const side = fc.array(fc.record({ forms: fc.array(text, { maxLength: 3 }), priority: fc.nat(5) }), { maxLength: 5 });
  const property = fc.property(side, side, fc.integer({ min: 1, max: 120 }), (left, right, width) => {
    expect(visibleWidth(fitRow(left, right, width))).toBeLessThanOrEqual(width);
  });
  await fc.assert(property, { seed: 9, numRuns: 500 });
});
