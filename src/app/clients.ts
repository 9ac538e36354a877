import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import { ProbotOctokit } from "probot";
import { fetchWhole } from "../github/fetch-whole.js";
import { statusOf } from "../github/repository.js";
import type { AppCredentials, Config } from "./config.js";
import { rateLimitWait, TransientError } from "./failures.js";
import { libraryLog } from "./log.js";

interface Scope {
  readonly repository_ids?: number[];
  readonly repositories?: string[];
  readonly permissions?: { readonly contents: "read" };
}

const READ_RETRIES = 2;
/** A token lasts an hour. It is dropped early enough that no request or fetch outlives it. */
const TOKEN_REUSE_MS = 45 * 60_000;

/** Clients for GitHub, each with a token for one repository. */
export class Clients {
  /** Speaks as the App itself. */
  readonly app: ProbotOctokit;
  readonly appId: number;
  private readonly tokens = new Map<string, { readonly value: Promise<string>; readonly until: number }>();
  private readonly pausedUntil = new Map<number, number>();

  constructor(
    private readonly config: Config,
    credentials: AppCredentials,
    private readonly log: Logger,
    private readonly onReply?: (status: number) => void,
  ) {
    this.appId = credentials.appId;
    this.app = this.create(credentials);
  }

  /** How much longer GitHub's rate limit keeps this installation waiting, in milliseconds. */
  pauseOf(installationId: number): number {
    return Math.max(0, (this.pausedUntil.get(installationId) ?? 0) - Date.now());
  }

  forRepository(installationId: number, repositoryId: number): ProbotOctokit {
    return this.forScope(installationId, { repository_ids: [repositoryId] });
  }

  async forOwnerSettings(installationId: number): Promise<ProbotOctokit | undefined> {
    const scope: Scope = { repositories: [".github"], permissions: { contents: "read" } };
    try {
      await this.token(installationId, scope);
      return this.forScope(installationId, scope);
    } catch (error) {
      if (statusOf(error) === 422) return undefined;
      throw error;
    }
  }

  /** Lends a token that can only read the repository's contents. If `use` fails, that token is not lent again. */
  async withReadToken(
    installationId: number,
    repositoryId: number,
    use: (token: string) => Promise<void>,
  ): Promise<void> {
    const scope: Scope = { repository_ids: [repositoryId], permissions: { contents: "read" } };
    try {
      await use(await this.token(installationId, scope));
    } catch (error) {
      this.tokens.delete(keyOf(installationId, scope));
      throw error;
    }
  }

  private forScope(installationId: number, scope: Scope): ProbotOctokit {
    const octokit = this.create();
    octokit.hook.before("request", async (options) => {
      const pause = this.pauseOf(installationId);
      if (pause > 0) throw new TransientError("GitHub's rate limit was reached.", pause);
      options.headers.authorization = `token ${await this.token(installationId, scope)}`;
    });
    octokit.hook.error("request", (error) => {
      // A token that is refused may be stale, or older than a permission that was granted since.
      if (statusOf(error) === 401 || statusOf(error) === 403) this.tokens.delete(keyOf(installationId, scope));
      const wait = rateLimitWait(error);
      if (wait) this.pausedUntil.set(installationId, Date.now() + wait);
      throw error;
    });
    return octokit;
  }

  private token(installationId: number, scope: Scope): Promise<string> {
    const key = keyOf(installationId, scope);
    const known = this.tokens.get(key);
    if (known && known.until > Date.now()) return known.value;
    for (const [other, { until }] of this.tokens) if (until <= Date.now()) this.tokens.delete(other);
    const value = this.app.rest.apps
      .createInstallationAccessToken({ installation_id: installationId, ...scope })
      .then(({ data }) => data.token);
    this.tokens.set(key, { value, until: Date.now() + TOKEN_REUSE_MS });
    value.catch(() => this.tokens.delete(key));
    return value;
  }

  /** Probot's own retries are off: they repeat writes, ignore `retry-after`, and can sleep for an hour in a call. */
  private create(auth?: AppCredentials): ProbotOctokit {
    const octokit = new ProbotOctokit({
      ...(auth ? { auth } : { authStrategy: undefined }),
      baseUrl: this.config.apiUrl,
      log: libraryLog(this.log),
      retry: { enabled: false },
      throttle: { enabled: false },
      request: { fetch: fetchWhole },
    });
    octokit.hook.wrap("request", async (request, options) => {
      const repeatable = options.method === "GET" || options.url.endsWith("/access_tokens");
      for (let retries = 0; ; retries++) {
        try {
          const response = await request(options);
          this.onReply?.(response.status);
          return response;
        } catch (error) {
          const status = statusOf(error) ?? 500;
          this.onReply?.(status);
          if (!repeatable || status < 500 || retries === READ_RETRIES || rateLimitWait(error) !== undefined)
            throw error;
          await sleep(this.config.GATEHOUSE_RETRY_SECONDS * 250 * 2 ** retries);
        }
      }
    });
    return octokit;
  }
}

function keyOf(installationId: number, scope: Scope): string {
  return JSON.stringify([installationId, scope]);
}
