import { defineConfig } from "vitest/config";
import base from "./vitest.config.js";

/** The tests that need `redis-server` on PATH. Each starts one of its own, on loopback. */
export default defineConfig({ test: { ...base.test, include: ["test/**/*.redis.ts"], isolate: true } });
