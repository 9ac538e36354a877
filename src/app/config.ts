import { createPrivateKey } from "node:crypto";
import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import * as z from "zod";
import { cacheIn, type CachePlace } from "../disk-cache/place.js";
import { UserError } from "../errors.js";
import { hostOf, type Host } from "../github/host.js";
import { readerFrom } from "../opinion/config.js";
import type { Reader } from "../opinion/second-reader.js";
import { limitsFrom, type Limits } from "../settings/limits.js";

export type Environment = Readonly<Record<string, string | undefined>>;

const count = (fallback: number): z.ZodType<number> =>
  z.coerce.number("must be a number").int("must be a whole number").min(1, "must be at least 1").default(fallback);
const amount = (fallback: number): z.ZodType<number> =>
  z.coerce.number("must be a number").positive("must be above 0").default(fallback);
const WebUrl = z.url({ protocol: /^https?$/, error: "must be an http or https URL" });

const Variables = z.object({
  HOST: z.string().default("localhost"),
  PORT: z.coerce.number("must be a number").int().min(0).max(65_535, "must be a port number").default(3000),
  WEBHOOK_PATH: z.string().startsWith("/", "must start with /").default("/api/github/webhooks"),
  GHE_HOST: z
    .string()
    .regex(/^[\w.-]+(:\d+)?$/, "must be a host name, with no scheme or path")
    .optional(),
  GHE_PROTOCOL: z.enum(["http", "https"], "must be http or https").default("https"),
  GH_ORG: z.string().optional(),
  LOG_LEVEL: z
    .enum(["trace", "debug", "info", "warn", "error", "fatal", "silent"], "must be a pino level, such as info or debug")
    .default("info"),
  REDIS_URL: z.url({ protocol: /^rediss?$/, error: "must be a redis:// or rediss:// URL" }).optional(),
  GATEHOUSE_DATA_DIR: z.string().default(".gatehouse"),
  GATEHOUSE_PUBLIC_URL: WebUrl.optional(),
  GATEHOUSE_JOBS: z.coerce
    .number("must be a number")
    .int("must be a whole number")
    .min(0, "must be 0 or more")
    .default(8),
  GATEHOUSE_THREADS: count(Math.min(4, Math.max(1, availableParallelism() - 1))),
  GATEHOUSE_CACHE_MIB: amount(16),
  GATEHOUSE_MAX_FETCH_MIB: amount(2048),
  GATEHOUSE_ATTEMPTS: count(10),
  GATEHOUSE_RETRY_SECONDS: amount(1),
  GATEHOUSE_LEASE_SECONDS: amount(6),
  GATEHOUSE_DRAIN_SECONDS: amount(25),
  GATEHOUSE_REDELIVERY_SECONDS: amount(60),
  GATEHOUSE_REQUIRE_OWNER_SETTINGS: z.stringbool("must be true or false").default(false),
  GATEHOUSE_METRICS_TOKEN: z.string().optional(),
  GATEHOUSE_OPINION_SECONDS: amount(30),
});

/** The operator's variables under their own names, checked and with their defaults, and what follows from them. */
export interface Config extends Readonly<z.infer<typeof Variables>>, Host {
  readonly limits: Limits;
  readonly reader: Reader | undefined;
  readonly diskCache: CachePlace | undefined;
}

export interface AppCredentials {
  readonly appId: number;
  readonly privateKey: string;
}

const NO_APP = "Register the App with `gatehouse setup` (in a clone, `npm run setup`), or see docs/operating.md.";

export function readConfig(env: Environment): Config {
  // Compose and most hosts pass an unset variable as an empty one.
  const { data, error } = Variables.safeParse(Object.fromEntries(Object.entries(env).filter(([, value]) => value)));
  if (error) throw new UserError(error.issues.map(({ path, message }) => `${path.join()} ${message}.`).join("\n"));
  return {
    ...data,
    GATEHOUSE_DATA_DIR: resolve(data.GATEHOUSE_DATA_DIR),
    ...(data.GHE_HOST ? hostOf(data.GHE_HOST, data.GHE_PROTOCOL) : hostOf()),
    limits: limitsFrom(env),
    diskCache: cacheIn(resolve(data.GATEHOUSE_DATA_DIR, "cache"), env),
    reader: readerFrom(env, resolve(data.GATEHOUSE_DATA_DIR)),
  };
}

function keyText({ PRIVATE_KEY: key, PRIVATE_KEY_PATH: path }: Environment): string {
  if (key) return key.includes("-----BEGIN") ? key.replaceAll("\\n", "\n") : Buffer.from(key, "base64").toString();
  if (!path) throw new UserError(`Neither PRIVATE_KEY nor PRIVATE_KEY_PATH is set. ${NO_APP}`);
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    throw new UserError(
      `The file that PRIVATE_KEY_PATH names cannot be read (${(error as NodeJS.ErrnoException).code}).`,
    );
  }
}

export function readCredentials(env: Environment): AppCredentials {
  if (!env.APP_ID) throw new UserError(`APP_ID is not set. ${NO_APP}`);
  if (!/^\d+$/.test(env.APP_ID)) throw new UserError("APP_ID must be the number on the App's settings page.");
  const text = keyText(env);
  try {
    const privateKey = createPrivateKey(text).export({ type: "pkcs8", format: "pem" }).toString();
    return { appId: Number(env.APP_ID), privateKey };
  } catch {
    throw new UserError("The private key cannot be read. Give the App's .pem file whole, as it is or in base64.");
  }
}

export function readWebhookSecret({ WEBHOOK_SECRET: secret }: Environment): string {
  // Probot would fall back to "development", which anyone can sign with.
  if (secret?.trim() && secret !== "development") return secret;
  throw new UserError(
    "WEBHOOK_SECRET must be set to the App's own webhook secret: without one, anyone could forge events.",
  );
}
