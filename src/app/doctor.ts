import type { ProbotOctokit } from "probot";
import { UserError } from "../errors.js";
import { git } from "../git/git.js";
import { statusOf } from "../github/repository.js";
import { ownerAccess, readOwnerLayer } from "../github/settings.js";
import { resolveSettings } from "../review/settings-layers.js";
import { deploymentLayer } from "../settings/deployment.js";
import { Clients } from "./clients.js";
import { readConfig, readCredentials, readWebhookSecret, type Config, type Environment } from "./config.js";
import { messageOf } from "./failures.js";
import { createLog } from "./log.js";
import { openQueue } from "./queue/open.js";
import { probeFolder } from "./readiness.js";
import { readManifest, type Manifest } from "./setup/manifest.js";

export interface Diagnosis {
  readonly subject: string;
  readonly ok: boolean;
  readonly detail: string;
}

/** Each examination returns what it found, or throws what is wrong. */
type Examination = () => string | Promise<string>;
type Permissions = Readonly<Record<string, string | undefined>>;

const SILENT = createLog("silent");
/** GitHub subscribes any App that can write checks to these. */
const IMPLIED_EVENTS = ["check_run", "check_suite"];

function examineGit(): string {
  const version = git(".", ["--version"]).toString().trim();
  const [major = 0, minor = 0] = version.match(/\d+/g)?.map(Number) ?? [];
  // Older ones ignore settings given through the environment, and the token is one.
  if (major * 1000 + minor < 2032) throw new UserError(`${version} is too old. Install 2.32 or later.`);
  return version;
}

async function examineFolder({ GATEHOUSE_DATA_DIR: folder }: Config): Promise<string> {
  await probeFolder(folder);
  return `${folder} is writable`;
}

async function examineQueue(config: Config): Promise<string> {
  const queue = await openQueue(config, SILENT);
  const [size, damaged] = await Promise.all([queue.size(), queue.damaged(), queue.probe()]).finally(() =>
    queue.close(),
  );
  if (damaged > 0)
    throw new UserError(
      `Damaged jobs were set aside: ${damaged}. Re-run their checks, and clear them as docs/operating.md says.`,
    );
  return `${config.REDIS_URL ? "BullMQ" : "SQLite"}, jobs waiting or running: ${size}`;
}

function lacking({ default_permissions: needed }: Manifest, granted: Permissions): string[] {
  return Object.entries(needed)
    .filter(([name, level]) => granted[name] !== level && granted[name] !== "write")
    .map(([name, level]) => `${name}: ${level}`);
}

async function readApp(app: ProbotOctokit): Promise<{ name: string; permissions: Permissions; events: string[] }> {
  try {
    const { data } = await app.rest.apps.getAuthenticated();
    return data ?? { name: "", permissions: {}, events: [] };
  } catch (error) {
    if ((statusOf(error) ?? 500) >= 500)
      throw new UserError(`GitHub cannot be reached: ${messageOf(error)}. Check the network and GHE_HOST.`);
    throw new UserError(`GitHub refused them: ${messageOf(error)}. Check APP_ID, the private key and the clock.`);
  }
}

async function examinePermissions(app: ProbotOctokit, manifest: Manifest): Promise<string> {
  const { permissions, events } = await readApp(app);
  const unheard = manifest.default_events.filter((event) => ![...events, ...IMPLIED_EVENTS].includes(event));
  const missing = [...lacking(manifest, permissions), ...unheard.map((event) => `the ${event} event`)];
  if (missing.length > 0)
    throw new UserError(`The App lacks ${missing.join(", ")}. Add that under its Permissions & events.`);
  return "the App has every permission and event that it needs";
}

async function examineInstallations(app: ProbotOctokit, manifest: Manifest): Promise<string> {
  const installations = await app.paginate("GET /app/installations", { per_page: 100 });
  if (installations.length === 0)
    throw new UserError("The App is installed nowhere. Install it from its page on GitHub.");
  const problems = installations.flatMap(({ id, account, permissions, suspended_at: suspended }) => {
    const name = account?.login ?? `Installation ${id}`;
    const missing = lacking(manifest, permissions);
    if (suspended) return [`${name} has suspended the App.`];
    return missing.length > 0 ? [`${name} has not accepted ${missing.join(", ")}.`] : [];
  });
  if (problems.length > 0) throw new UserError(problems.join(" "));
  return String(installations.length);
}

async function examineOwnerSettings(clients: Clients, config: Config, env: Environment): Promise<string> {
  const lines: string[] = [];
  let isSound = true;
  for (const { id, account, suspended_at, repository_selection } of await clients.app.paginate(
    "GET /app/installations",
    { per_page: 100 },
  )) {
    if (!account?.login || suspended_at) continue;
    const isEverywhere = (): Promise<boolean> => Promise.resolve(repository_selection === "all");
    const access = await ownerAccess(await clients.forOwnerSettings(id), isEverywhere, clients.forReading(id));
    const { layer, absence, warning } = await readOwnerLayer(account.login, access, deploymentLayer(env));
    lines.push(
      `${account.login}: ${layer ? `read from ${layer.source}` : `not read, as ${absence}`}.`,
      ...(warning ? [warning] : []),
    );
    if (warning || (!layer && config.GATEHOUSE_REQUIRE_OWNER_SETTINGS)) isSound = false;
  }
  if (!isSound) throw new UserError(lines.join(" "));
  return lines.join(" ") || "no owner to ask";
}

async function examineWebhook(app: ProbotOctokit, { WEBHOOK_PATH }: Config): Promise<string> {
  const { url, content_type: type } = (await app.rest.apps.getWebhookConfigForApp()).data;
  if (!url || new URL(url).pathname === "/")
    throw new UserError(`The App's webhook URL must be this server's address followed by ${WEBHOOK_PATH}.`);
  if (type !== "json") throw new UserError("The App's webhook must send JSON.");
  const [last] = (await app.rest.apps.listWebhookDeliveries({ per_page: 1 })).data;
  if (!last) return `${url}, nothing delivered yet`;
  if (last.status_code === 200) return `${url}, and the last delivery arrived`;
  const advice =
    last.status_code === 400 ? "WEBHOOK_SECRET is the App's" : "the server is running and GitHub can reach it";
  throw new UserError(`The last delivery to ${url} failed (${last.status}). Check that ${advice}.`);
}

/** Checks all that a review depends on. It writes nothing to GitHub. */
export async function* diagnose(env: Environment): AsyncGenerator<Diagnosis> {
  const config = readConfig(env);
  const examine = async (subject: string, examination: Examination): Promise<Diagnosis> => {
    try {
      return { subject, ok: true, detail: await examination() };
    } catch (error) {
      return { subject, ok: false, detail: messageOf(error) };
    }
  };
  yield examine("git", examineGit);
  yield examine("data folder", () => examineFolder(config));
  yield examine("queue", () => examineQueue(config));
  yield examine("app.yml", () => `valid, with failOn: ${resolveSettings([deploymentLayer(env)]).settings.failOn}`);
  yield examine("webhook secret", () => readWebhookSecret(env) && "set");

  const connect = (): Clients => new Clients(config, readCredentials(env), SILENT);
  const credentials = await examine(
    "credentials",
    async () => `${config.apiUrl} knows the App as ${(await readApp(connect().app)).name}`,
  );
  yield credentials;
  if (!credentials.ok) return;
  const clients = connect();
  const { app } = clients;
  yield examine("permissions", () => examinePermissions(app, readManifest(env)));
  yield examine("installations", () => examineInstallations(app, readManifest(env)));
  yield examine("owner settings", () => examineOwnerSettings(clients, config, env));
  yield examine("webhook", () => examineWebhook(app, config));
}
