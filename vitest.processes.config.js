import { defineConfig } from "vitest/config";
import base, { PROCESS_TESTS } from "./vitest.config.js";

/** The App, the commands and the MCP server, as real processes. They need only Node and git. */
export default defineConfig({ test: { ...base.test, include: PROCESS_TESTS, exclude: [], isolate: true } });
