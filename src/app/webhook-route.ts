import type { IncomingMessage } from "node:http";
import type { Logger } from "pino";
import { Probot, ProbotOctokit } from "probot";
import type { AppCredentials, Config } from "./config.js";
import { send, type Handler } from "./http.js";
import { libraryLog } from "./log.js";

export interface WebhookParts {
  readonly config: Config;
  readonly credentials: AppCredentials;
  readonly secret: string;
  readonly log: Logger;
  readonly register: (app: Probot) => void;
  readonly onAnswer: (status: number, seconds: number) => void;
}

/** GitHub sends nothing larger. Probot would buffer any size before it checked the signature. */
export const MAX_BODY_BYTES = 25 * 2 ** 20;

/** Undefined as soon as the body is known to be too large. What follows that is read and thrown away. */
function readBody(request: IncomingMessage): Promise<string | undefined> {
  return new Promise((resolve, reject) => {
    if (Number(request.headers["content-length"]) > MAX_BODY_BYTES) return resolve(undefined);
    const chunks: Buffer[] = [];
    let size = 0;
    request.on("data", (chunk: Buffer) => {
      if ((size += chunk.length) <= MAX_BODY_BYTES) return void chunks.push(chunk);
      chunks.length = 0;
      resolve(undefined);
    });
    request.on("end", () => resolve(Buffer.concat(chunks).toString())).on("error", reject);
  });
}

export async function webhookRoute({
  config,
  credentials,
  secret,
  log,
  register,
  onAnswer,
}: WebhookParts): Promise<Handler> {
  const probot = new Probot({
    ...credentials,
    secret,
    baseUrl: config.apiUrl,
    webhookPath: config.WEBHOOK_PATH,
    log: libraryLog(log),
    // Probot makes a client for each event, and handlers only queue jobs.
    Octokit: ProbotOctokit.defaults((options: object) => ({
      ...options,
      throttle: { enabled: false },
      retry: { enabled: false },
    })),
  });
  await probot.load(register);
  const middleware = await probot.getNodeMiddleware();
  return async (request, response) => {
    const started = performance.now();
    const body = await readBody(request);
    if (body === undefined) send(response, 413, "The body is larger than 25 MiB\n");
    else await middleware(Object.assign(request, { body }), response);
    const ms = performance.now() - started;
    const { "x-github-delivery": delivery, "x-github-event": event } = request.headers;
    log.info({ delivery, event, status: response.statusCode, ms: Math.round(ms) }, "Delivery answered");
    onAnswer(response.statusCode, ms / 1000);
  };
}
