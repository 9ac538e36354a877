import { randomBytes } from "node:crypto";
import { accessSync, chmodSync, constants, existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { Octokit } from "@octokit/rest";
import { UserError } from "../../errors.js";
import { readConfig, type Environment } from "../config.js";
import { messageOf } from "../failures.js";
import { listen, sameSecret, send, type Handler } from "../http.js";
import { readManifest, webhookUrl } from "./manifest.js";
import { confirmPage, donePage, problemPage, questionsPage, type Answers } from "./pages.js";

export interface Setup {
  /** The link to open. It holds a secret, without which no page answers. */
  readonly url: string;
  /** Resolves, with the page where the App is installed, once the credentials are saved. */
  readonly registered: Promise<string>;
  close(): Promise<void>;
}

const HTML = "text/html; charset=utf-8";
const quiet = (): void => undefined;

/** GitHub shows the key once, so the file must be known to be writable before the App exists. */
function requireWritable(file: string): void {
  try {
    accessSync(existsSync(file) ? file : dirname(file), constants.W_OK);
  } catch {
    throw new UserError(`${file} cannot be written. Run set-up in a folder of your own.`);
  }
}

function saveVariables(file: string, variables: Readonly<Record<string, string>>): void {
  const lines = existsSync(file) ? readFileSync(file, "utf8").trimEnd().split("\n") : [];
  const kept = lines.filter((line) => !Object.keys(variables).some((name) => line.startsWith(`${name}=`)));
  if (lines.length > 0) chmodSync(file, 0o600);
  const added = Object.entries(variables).map(([name, value]) => `${name}=${value}`);
  writeFileSync(file, `${[...kept, ...added].join("\n")}\n`, { mode: 0o600 });
}

/** Registers the App by GitHub's manifest flow, through pages served on loopback only. */
export async function startSetup(env: Environment, envFile: string): Promise<Setup> {
  if (env.APP_ID)
    throw new UserError(
      `App ${env.APP_ID} is already set up. To register another, unset APP_ID and remove it from .env.`,
    );
  const config = readConfig(env);
  const manifest = readManifest(env);
  requireWritable(envFile);
  const state = randomBytes(16).toString("hex");
  let onRegistered: (installUrl: string) => void;
  const registered = new Promise<string>((resolve) => (onRegistered = resolve));

  const page =
    (render: (query: URLSearchParams, origin: string) => string | Promise<string>): Handler =>
    async (request, response) => {
      const { searchParams: query, origin } = new URL(request.url ?? "", `http://${request.headers.host ?? ""}`);
      if (sameSecret(query.get("state") ?? "", state)) send(response, 200, await render(query, origin), HTML);
      else send(response, 403, problemPage("Open the link that gatehouse setup printed."), HTML);
    };

  const answersIn = (query: URLSearchParams): Answers => ({
    name: query.get("name")?.trim() ?? manifest.name,
    url: query.get("url")?.trim() ?? config.GATEHOUSE_PUBLIC_URL ?? "",
    organisation: query.get("organisation")?.trim() ?? config.GH_ORG ?? "",
  });

  const confirm = (query: URLSearchParams, origin: string): string => {
    const answers = answersIn(query);
    const owner = answers.organisation && `/organizations/${encodeURIComponent(answers.organisation)}`;
    try {
      const hook_attributes = { url: webhookUrl(answers.url, config.WEBHOOK_PATH), active: true };
      const request = { ...manifest, name: answers.name, hook_attributes, redirect_url: `${origin}/registered` };
      return confirmPage(`${config.webUrl}${owner}/settings/apps/new?state=${state}`, request);
    } catch (error) {
      return questionsPage(state, answers, messageOf(error));
    }
  };

  const convert = async (query: URLSearchParams): Promise<string> => {
    try {
      // Its log of a failed request would hold the code, which is worth the App's key.
      const octokit = new Octokit({
        baseUrl: config.apiUrl,
        log: { debug: quiet, info: quiet, warn: quiet, error: quiet },
      });
      const { data: app } = await octokit.apps.createFromManifest({ code: query.get("code") ?? "" });
      saveVariables(envFile, {
        APP_ID: String(app.id),
        PRIVATE_KEY: btoa(app.pem),
        WEBHOOK_SECRET: app.webhook_secret ?? "",
      });
      const installUrl = `${app.html_url}/installations/new`;
      onRegistered(installUrl);
      return donePage(installUrl);
    } catch (error) {
      return problemPage(
        `The App's credentials were not saved (${messageOf(error)}). Reload to try again: GitHub's code works once, within an hour.`,
      );
    }
  };

  const routes = {
    "GET /": page((query) => questionsPage(state, answersIn(query))),
    "GET /confirm": page(confirm),
    "GET /registered": page(convert),
  };
  const listener = await listen("127.0.0.1", config.PORT, routes, console.error);
  return { url: `${listener.url}/?state=${state}`, registered, close: () => listener.close() };
}
