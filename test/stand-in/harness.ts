import { registerHandlers } from "../../src/app/handlers/index.js";
import { jobRunner } from "../../src/app/jobs/index.js";
import { startService, type HarnessOptions } from "./service.js";

/** The whole App, in this process, against a new stand-in GitHub. It needs `npm run build` for its threads. */
export function startApp(options: HarnessOptions = {}) {
  return startService({ registerHandlers, jobRunner }, options);
}
