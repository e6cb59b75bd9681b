import assert from "node:assert/strict";
import { test } from "node:test";
import { format, highest } from "./tides.js";

test("formats the highest tide", () => {
  const tides = [
    { time: "04:10", metres: 4.2 },
    { time: "16:35", metres: 4.61 },
  ];
  assert.equal(format(highest(tides)), "16:35  4.6 m");
});
