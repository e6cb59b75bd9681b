import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["src/**/*.test.ts", "test/**/*.test.ts"],
    // The tests wait much of the time, so two pay off even on two cores.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    globalSetup: ["test/harness/build.ts"],
    // Most tests start a real Pi; these bound a hang and say nothing about speed.
    testTimeout: 90_000,
    hookTimeout: 90_000,
    expect: { requireAssertions: true },
  },
});
