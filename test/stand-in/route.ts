import type { IncomingHttpHeaders } from "node:http";
import type { z } from "zod";
import type { Token } from "./credentials.js";
import type { StandInGitHub } from "./github.js";
import type { Repository } from "./repository.js";

export class Reply {
  constructor(
    readonly status: number,
    readonly body?: unknown,
    readonly headers: Record<string, string> = {},
  ) {}
}

/** Thrown by a route to answer with an error. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly errors?: unknown[],
  ) {
    super(message);
  }
}

export interface Call {
  github: StandInGitHub;
  url: URL;
  headers: IncomingHttpHeaders;
  params: Record<string, string | undefined>;
  body: unknown;
  /** Only on routes that take an installation's token. */
  token: Token;
  /** Only on routes under `/repos`. */
  repo: Repository;
}

export interface Route {
  /** As in GitHub's OpenAPI description: `GET /repos/{owner}/{repo}`. */
  name: string;
  /** `app` takes the App's JWT; `checks:write` and the like take a token with that permission. */
  needs: string;
  /** Anything other than a `Reply` is the body of a 200. */
  answer: (call: Call) => unknown;
}

export function route(name: string, needs: string, answer: Route["answer"]): Route {
  return { name, needs, answer };
}

export function matchRoute({ name }: Route, method: string, path: string) {
  const pattern = name.replace(/\{(\w+)\}/g, (_, param: string) =>
    ["path", "ref", "branch", "basehead"].includes(param) ? `(?<${param}>.+)` : `(?<${param}>[^/]+)`,
  );
  const match = new RegExp(`^${pattern}$`).exec(`${method} ${path}`);
  if (!match) return undefined;
  return Object.fromEntries(Object.entries(match.groups ?? {}).map(([key, value]) => [key, decodeURIComponent(value)]));
}

export function found<T>(value: T | undefined): T {
  if (value === undefined) throw new Refusal(404, "Not Found");
  return value;
}

export function invalid(reason: string) {
  return new Refusal(422, "Validation Failed", [reason]);
}

export function parsed<T>(schema: z.ZodType<T>, body: unknown): T {
  const result = schema.safeParse(body ?? {});
  if (result.success) return result.data;
  throw invalid(result.error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`).join("; "));
}

/** One page, with the link to the next. */
export function paged<T>({ url }: Call, items: T[], shape: (page: T[]) => unknown, parameter = "page") {
  const size = Math.min(Number(url.searchParams.get("per_page") ?? 30), 100);
  const number = Number(url.searchParams.get(parameter) ?? 1);
  const next = new URL(url);
  next.searchParams.set(parameter, String(number + 1));
  const headers: Record<string, string> = number * size < items.length ? { link: `<${next.href}>; rel="next"` } : {};
  return new Reply(200, shape(items.slice((number - 1) * size, number * size)), headers);
}
