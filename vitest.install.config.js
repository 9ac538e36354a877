import { defineConfig } from "vitest/config";

/** The tests that install packages from the registry. They also need `redis-server` on PATH, and the git history. */
export default defineConfig({
  test: {
    env: { GATEHOUSE_DISK_CACHE_MIB: "0" },
    include: ["test/install/*.slow.ts"],
    testTimeout: 900_000,
    hookTimeout: 900_000,
    fileParallelism: false,
  },
});
