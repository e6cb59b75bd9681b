import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Log } from "./log.ts";
import { lineFilter } from "./pattern.ts";

const texts = (lines) => lines.map(({ text }) => text);

test("however output is cut into chunks, the log holds its latest lines in order", async () => {
  const line = fc.string({ unit: fc.constantFrom("a", " ", "é", "한", "😀"), maxLength: 20 });
  const cases = [fc.array(line, { minLength: 1, maxLength: 60 }), fc.integer({ min: 1, max: 50 })] as const;
  await fc.assert(
    fc.property(...cases, (lines, size) => {
      const log = new Log({ logLines: 25, logBytes: 1_000_000 });
      const bytes = Buffer.from(`${lines.join("\n")}\n`);
      for (let at = 0; at < bytes.length; at += size) log.append("out", bytes.subarray(at, at + size));
      expect(texts(log.read(0))).toEqual(lines.slice(-25));
      expect([log.start, log.end]).toEqual([Math.max(0, lines.length - 25), lines.length]);
    }),
    { seed: 6 },
  );
});

test("a progress bar shows its last state, escapes are dropped, and a prompt needs no newline", () => {
  const log = new Log({ logLines: 10, logBytes: 1000 });
  log.append("out", Buffer.from("10%\r50%\r\x1b[32m100%\x1b[0m\r\n\x1b]0;title\x07Name? "));
  expect(texts(log.tail(5))).toEqual(["100%", "Name? "]);
});

test("output with no newline is bounded too", () => {
  const log = new Log({ logLines: 5000, logBytes: 100_000 });
  for (let count = 0; count < 200; count++) log.append("out", Buffer.alloc(10_000, "x"));
  expect(texts(log.tail(5000)).join("").length).toBeLessThan(130_000);
});

test("a bad or runaway pattern is an error", () => {
  expect(() => lineFilter("(")).toThrow("backslash");
  expect(() => lineFilter("(a+)+$")([{ text: `${"a".repeat(60)}!` }])).toThrow("too slow");
});
