import { defineConfig } from "vitest/config";

/** Most of their time goes on waiting for real processes, timers and sockets, or they take over the network. */
export const PROCESS_TESTS = [
  "test/{app,cli,git,mcp,opinion}/**/*.test.ts",
  "test/github/faults.test.ts",
  "test/{demo,findings-diff,library}.test.ts",
];

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: PROCESS_TESTS,
    // Loading and warming the analysis afresh for each file would take longer than most files' tests.
    isolate: false,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    env: { GATEHOUSE_DISK_CACHE_MIB: "0" },
  },
});
