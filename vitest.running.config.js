import { defineConfig } from "vitest/config";

/** The tests that run what Gatehouse writes. They need Chromium, Python and Cargo, and install packages on first use. */
export default defineConfig({
  test: {
    env: { GATEHOUSE_DISK_CACHE_MIB: "0" },
    include: ["test/running/*.slow.ts"],
    testTimeout: 300_000,
    hookTimeout: 900_000,
  },
});
