import type { Config } from "./config.js";
import { sameSecret, send, type Routes } from "./http.js";
import type { Metrics } from "./metrics.js";
import type { Queue } from "./queue/queue.js";

export function statusRoutes({ GATEHOUSE_METRICS_TOKEN: token }: Config, queue: Queue, { registry }: Metrics): Routes {
  return {
    "GET /healthz": (_, response) => send(response, 200, "ok\n"),
    "GET /readyz": (_, response) =>
      queue.size().then(
        () => send(response, 200, "ready\n"),
        () => send(response, 503, "The queue cannot be read\n"),
      ),
    "GET /metrics": async ({ headers }, response) => {
      if (token && !sameSecret(headers.authorization ?? "", `Bearer ${token}`)) send(response, 401, "Unauthorised\n");
      else send(response, 200, await registry.metrics(), registry.contentType);
    },
  };
}
