import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { parseEnv } from "node:util";
import { diagnose } from "../app/doctor.js";
import { registerHandlers } from "../app/handlers/index.js";
import { jobRunner } from "../app/jobs/index.js";
import { giveWayToWebhooks } from "../app/priority.js";
import { Service, type ServiceOptions } from "../app/service.js";
import { startSetup } from "../app/setup/setup.js";
import { UserError } from "../errors.js";
import { resolveSettings } from "../review/settings-layers.js";
import { deploymentLayer } from "../settings/deployment.js";

const ENV_FILE = ".env";

/** Fills in what the environment leaves unset from `.env` in the working folder, as Probot does. */
async function loadEnvFile(env: NodeJS.ProcessEnv): Promise<void> {
  if (!existsSync(ENV_FILE)) return;
  for (const [name, value] of Object.entries(parseEnv(await readFile(ENV_FILE, "utf8")))) env[name] ||= value;
}

async function runUntilSignalled(env: NodeJS.ProcessEnv, options: ServiceOptions): Promise<void> {
  // A broken app.yml would fail every review, so it stops the start instead.
  resolveSettings([deploymentLayer(env)]);
  const signalled = new Promise<string>((resolve) => process.once("SIGTERM", resolve).once("SIGINT", resolve));
  const service = await Service.start(env, options);
  service.log.info({ signal: await signalled }, "Draining");
  await service.stop();
  service.log.info("Stopped");
  // A job that was handed back may still be waiting for a reply that nobody needs.
  setTimeout(() => process.exit(), 1000).unref();
}

export async function serve(env: NodeJS.ProcessEnv): Promise<void> {
  await loadEnvFile(env);
  if (!env.APP_ID && process.stdin.isTTY && env.NODE_ENV !== "production") {
    await setup(env);
    await loadEnvFile(env);
  }
  await runUntilSignalled(env, { registerHandlers, jobRunner });
}

export async function worker(env: NodeJS.ProcessEnv): Promise<void> {
  await loadEnvFile(env);
  if (!env.REDIS_URL)
    throw new UserError("A worker needs REDIS_URL. Without Redis, `gatehouse serve` runs the jobs itself.");
  giveWayToWebhooks();
  // Several workers can share a machine, so one that is given no port takes any that is free.
  await runUntilSignalled({ ...env, PORT: env.PORT || "0" }, { jobRunner });
}

export async function setup(env: NodeJS.ProcessEnv): Promise<void> {
  await loadEnvFile(env);
  const flow = await startSetup(env, resolve(ENV_FILE));
  console.log(`To register the GitHub App, open this in a browser:\n\n  ${flow.url}\n`);
  const installUrl = await flow.registered;
  await flow.close();
  console.log(
    `The credentials are in ${resolve(ENV_FILE)}. Install the App here, and keep \`gatehouse serve\` running:\n\n  ${installUrl}\n`,
  );
}

export async function doctor(env: NodeJS.ProcessEnv): Promise<void> {
  await loadEnvFile(env);
  for await (const { subject, ok, detail } of diagnose(env)) {
    console.log(`${ok ? "ok  " : "FAIL"}  ${subject.padEnd(15)} ${detail}`);
    if (!ok) process.exitCode = 1;
  }
}
