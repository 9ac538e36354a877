import { createHash, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { UserError } from "../errors.js";
import { messageOf } from "./failures.js";

export type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<void> | void;

/** By method and path: `GET /healthz`. */
export type Routes = Readonly<Record<string, Handler | undefined>>;

export interface Listener {
  readonly url: string;
  /** Answers the requests that have begun, and takes no more. */
  close(): Promise<void>;
}

/** GitHub gives up on a delivery after 10 seconds, or 30 on Enterprise Server. */
const REQUEST_TIMEOUT_MS = 30_000;
/** Longer than a load balancer's, so that it never sends a request on a connection that is being closed. */
const KEEP_ALIVE_MS = 75_000;
const CLOSE_MS = 2000;

export function send(response: ServerResponse, status: number, text: string, type = "text/plain; charset=utf-8"): void {
  response.writeHead(status, { "content-type": type, "cache-control": "no-store" }).end(text);
}

export function sameSecret(given: string, expected: string): boolean {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(given), digest(expected));
}

export async function listen(
  host: string,
  port: number,
  routes: Routes,
  onError: (error: unknown) => void,
): Promise<Listener> {
  const serve = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const path = (request.url ?? "").replace(/\/*(\?.*)?$/, "") || "/";
    try {
      const handler = routes[`${request.method ?? ""} ${path}`];
      await (handler ? handler(request, response) : send(response, 404, "Not found\n"));
    } catch (error) {
      onError(error);
      if (response.headersSent) response.destroy();
      else send(response, 500, "The request failed: see the server's log\n");
    }
  };
  const options = { requestTimeout: REQUEST_TIMEOUT_MS, keepAliveTimeout: KEEP_ALIVE_MS };
  const server = createServer(options, (request, response) => void serve(request, response));
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    throw new UserError(`Cannot listen on ${host}:${port}: ${messageOf(error)}. Check HOST and PORT.`);
  }
  return {
    url: `http://${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close() {
      const timer = setTimeout(() => server.closeAllConnections(), CLOSE_MS);
      await once(server.close(), "close");
      clearTimeout(timer);
    },
  };
}
