import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { allows, Credentials, LEAST_PERMISSIONS, type Permissions } from "./credentials.js";
import { Faults, type Fault } from "./faults.js";
import type { Files } from "./git-store.js";
import { Replicas } from "./replicas.js";
import { Repository } from "./repository.js";
import { found, matchRoute, Refusal, Reply, route, type Call, type Route } from "./route.js";
import { ROUTES } from "./routes/index.js";
import { LFS_ROUTES } from "./routes/lfs.js";
import { GIT_PATH, uploadPack } from "./smart-http.js";
import { Webhooks } from "./webhooks.js";

export interface GitHubOptions {
  /** Laid over the least permissions. */
  permissions?: Permissions;
}

export interface Exchange {
  /** The route's name, or `git`. */
  route: string;
  url: string;
  body: unknown;
  status: number;
  reply: unknown;
  /** The token that it was made with. */
  token?: Call["token"];
}

export const BOT = "gatehouse[bot]";

function serialise(body: unknown) {
  if (body === undefined || Buffer.isBuffer(body)) return body;
  return JSON.stringify(body, (_, value) => (typeof value === "bigint" ? `bigint:${value}` : value)).replace(
    /"id":"bigint:(\d+)"/g,
    '"id":$1',
  );
}

/** GitHub on loopback, laid out as GitHub Enterprise Server is, over real git repositories. */
export class StandInGitHub {
  readonly credentials = new Credentials();
  readonly webhooks = new Webhooks(this.credentials.webhookSecret);
  readonly repositories = new Map<string, Repository>();
  /** Installation ids by owner. */
  readonly installations = new Map<string, number>();
  readonly permissions: Permissions;
  events = ["pull_request", "check_run", "check_suite", "issue_comment", "pull_request_review_comment", "merge_group"];
  /** Manifests that a browser has posted, by the one-time code that it was given. */
  readonly manifests = new Map<string, unknown>();
  readonly requests: Exchange[] = [];
  readonly replicas = new Replicas();
  /** Where Git LFS objects are said to be, if not on this host. */
  storageUrl: string | undefined;
  private readonly faults = new Faults();
  private readonly folder = mkdtempSync(join(tmpdir(), "stand-in-"));
  private readonly server = createServer((request, response) => {
    this.serve(request, response).catch(() => response.destroy());
  });
  private lastId = 1000;
  url = "";

  private constructor({ permissions }: GitHubOptions) {
    this.permissions = { ...LEAST_PERMISSIONS, ...permissions };
  }

  static async start(options: GitHubOptions = {}) {
    const github = new StandInGitHub(options);
    github.server.keepAliveTimeout = 120_000;
    await once(github.server.listen(0, "127.0.0.1"), "listening");
    github.url = `http://127.0.0.1:${(github.server.address() as AddressInfo).port}`;
    return github;
  }

  get apiUrl() {
    return `${this.url}/api/v3`;
  }

  /** The environment that points the App here. */
  get env() {
    const { appId, privateKey, webhookSecret } = this.credentials;
    return {
      APP_ID: String(appId),
      PRIVATE_KEY: privateKey,
      WEBHOOK_SECRET: webhookSecret,
      GHE_HOST: new URL(this.url).host,
      GHE_PROTOCOL: "http",
    };
  }

  selectionOf(owner: string) {
    const isAll = [...this.repositories.values()].every((repo) => repo.owner !== owner || repo.installed);
    return isAll ? "all" : "selected";
  }

  nextId() {
    return ++this.lastId;
  }

  /** A private repository with the App installed, and `files` on `main`. */
  createRepository(fullName: string, { files = { "README.md": "# Test\n" } }: { files?: Files } = {}) {
    const repository = new Repository(this, fullName, join(this.folder, `${this.nextId()}.git`));
    if (!this.installations.has(repository.owner)) this.installations.set(repository.owner, this.nextId());
    this.repositories.set(fullName, repository);
    repository.commit("main", files);
    return repository;
  }

  deliver(event: string, payload: Record<string, unknown>) {
    return this.webhooks.send(event, payload);
  }

  fail(fault: Fault) {
    return this.faults.add(fault);
  }

  /** Keeps the next request to a route waiting, before or `after` it takes effect. */
  hold(name: string, { after = false } = {}) {
    return this.faults.hold(name, after);
  }

  async stop() {
    this.server.close().closeAllConnections();
    await once(this.server, "close");
    rmSync(this.folder, { recursive: true, force: true });
    // The description is too large to install for everyone: see docs/testing.md.
    if (!process.env.GITHUB_OPENAPI) return;
    const mismatches = await (await import("./openapi.js")).mismatchesIn(this, process.env.GITHUB_OPENAPI);
    if (mismatches.length > 0) throw new Error(`Not as GitHub describes it:\n${mismatches.join("\n")}`);
  }

  private async serve(request: IncomingMessage, response: ServerResponse) {
    const bytes = await buffer(request);
    const url = new URL(request.url!, this.url);
    const [target, params] = this.routeOf(request.method!, url.pathname, bytes);
    const body =
      bytes.length > 0 && request.headers["content-type"]?.includes("json") ? JSON.parse(String(bytes)) : undefined;
    const call = { github: this as StandInGitHub, url, headers: request.headers, params, body } as Call;

    await this.faults.pass(target.name, false);
    const fault = this.faults.take(target.name);
    const answer = !fault || fault.after ? await this.answer(target, call) : undefined;
    const reply = fault
      ? new Reply(
          fault.status,
          fault.errors ? { errors: fault.errors } : { message: fault.message ?? "Injected fault" },
          fault.headers,
        )
      : answer!;
    this.requests.push({
      route: target.name,
      url: request.url!,
      body,
      status: reply.status,
      reply: Buffer.isBuffer(reply.body) ? undefined : reply.body,
      token: call.token,
    });
    await this.faults.pass(target.name, true);
    if (reply.status === 0) return void response.destroy();
    response.writeHead(reply.status, { "content-type": "application/json; charset=utf-8", ...reply.headers });
    response.end(serialise(reply.body));
  }

  private routeOf(method: string, path: string, bytes: Buffer): [Route, Call["params"]] {
    const repository = GIT_PATH.exec(path)?.groups;
    if (repository) return [route("git", "contents:read", (call) => uploadPack(call, bytes)), repository];
    for (const candidate of LFS_ROUTES) {
      const params = matchRoute(candidate, method, path);
      if (params) return [candidate, params];
    }
    const apiPath = path === "/api/graphql" ? "/graphql" : (/^\/api\/v3(\/.*)/.exec(path)?.[1] ?? "");
    for (const candidate of ROUTES) {
      const params = matchRoute(candidate, method, apiPath);
      if (params) return [candidate, params];
    }
    return [
      route(`${method} ${path}`, "nothing", () => new Reply(501, { message: `No route for ${method} ${path}` })),
      {},
    ];
  }

  private async answer({ needs, answer }: Route, call: Call) {
    try {
      if (needs === "app") this.credentials.requireApp(call.headers.authorization);
      else if (needs !== "nothing") this.authorise(needs, call);
      const result = await answer(call);
      return result instanceof Reply ? result : new Reply(200, result);
    } catch (error) {
      if (!(error instanceof Refusal))
        return new Reply(500, { message: `The stand-in failed: ${(error as Error).stack}` });
      const { status, message, errors } = error;
      return new Reply(status, { message, errors, documentation_url: "https://docs.github.com/rest" });
    }
  }

  private authorise(needs: string, call: Call) {
    call.token = this.credentials.requireToken(call.headers.authorization);
    // Either the token is unknown, or its permissions are.
    if (this.replicas.lacks("token", call.token.value))
      throw this.replicas.staleAnswers % 2
        ? new Refusal(401, "Bad credentials")
        : new Refusal(403, "Resource not accessible by integration");
    if (call.params.repo) {
      const repository = this.repositories.get(`${call.params.owner}/${call.params.repo}`);
      call.repo = found(
        repository?.isVisibleTo(call.token) || (repository?.isPublic && needs.endsWith(":read"))
          ? repository
          : undefined,
      );
    }
    if (!allows(call.token.permissions, needs)) throw new Refusal(403, "Resource not accessible by integration");
  }
}
