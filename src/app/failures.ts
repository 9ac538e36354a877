import { FetchError } from "../git/fetch.js";
import { statusOf } from "../github/repository.js";

/** A failure that is worth another try. */
export class TransientError extends Error {
  override readonly name = "TransientError";

  constructor(
    message: string,
    readonly retryAfterMs = 0,
  ) {
    super(message);
  }
}

type Headers = Readonly<Record<string, string | number | undefined>>;

/** The fields of Octokit's REST and GraphQL errors. A dropped connection has status 500. */
interface GitHubFailure {
  readonly status?: number;
  readonly message?: string;
  readonly response?: { readonly headers?: Headers };
  readonly headers?: Headers;
  readonly errors?: readonly { readonly type?: string }[];
}

const MINUTE = 60_000;

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** How long GitHub wants to be left alone, if that is why it refused. */
export function rateLimitWait(error: unknown, now = Date.now()): number | undefined {
  const { status, message = "", response, headers: graphqlHeaders, errors } = (error ?? {}) as GitHubFailure;
  const headers = response?.headers ?? graphqlHeaders ?? {};
  const retryAfter = Number(headers["retry-after"]);
  if (retryAfter >= 0) return retryAfter * 1000;
  const exhausted = String(headers["x-ratelimit-remaining"]) === "0";
  const limited =
    status === 429 ||
    (status === 403 && (exhausted || /rate limit|abuse/i.test(message))) ||
    errors?.some(({ type }) => type === "RATE_LIMITED");
  if (!limited) return undefined;
  const reset = Number(headers["x-ratelimit-reset"]);
  return exhausted && reset > 0 ? Math.max(1000, reset * 1000 - now) : MINUTE;
}

/** The least time to wait before trying again, or undefined if trying again cannot help. */
export function retryWait(error: unknown): number | undefined {
  if (error instanceof TransientError) return error.retryAfterMs;
  const status = statusOf(error) ?? 0;
  // After a 401 the next attempt has a new token.
  const transient = error instanceof FetchError || status >= 500 || status === 408 || status === 401;
  return rateLimitWait(error) ?? (transient ? 0 : undefined);
}
