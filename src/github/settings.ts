import { redact } from "../analysis/credentials.js";
import { shortCommit } from "../report/markdown/text.js";
import { deploymentLayer, resolveSettings, SETTINGS_PATH, SettingsError, type Layer } from "../settings/layers.js";
import type { Settings } from "../settings/settings.js";
import { PER_PAGE, unlessMissing, type Repository } from "./repository.js";

const OWNER_REPOSITORY = ".github";

type Readable = Pick<Repository, "api" | "name">;

export interface SettingsInForce {
  /** If the repository's own are broken, those of the layers beneath. */
  readonly settings: Settings;
  /** What is wrong with the repository's own, as prose. */
  readonly problems: readonly string[];
  readonly warnings: readonly string[];
  readonly beneath: readonly Layer[];
}

/** From the default branch, unless `ref` is given. */
async function readLayer({ api, name }: Readable, ref?: string): Promise<Layer | undefined> {
  const file = { ...name, path: SETTINGS_PATH, ref };
  const data = (await unlessMissing(api.rest.repos.getContent(file)))?.data;
  if (!data || !("content" in data)) return undefined;
  const source = `${name.owner}/${name.repo}/${SETTINGS_PATH}`;
  if (data.encoding === "base64") return { source, content: Buffer.from(data.content, "base64") };
  // Above 1 MB the content comes back empty, which would pass for the defaults.
  const blob = await api.rest.git.getBlob({ ...name, file_sha: data.sha });
  return { source, content: Buffer.from(blob.data.content, "base64") };
}

function problemsWith(beneath: readonly Layer[], layer: Layer | undefined): string[] {
  try {
    if (layer) resolveSettings([...beneath, layer]);
    return [];
  } catch (error) {
    if (!(error instanceof SettingsError)) throw error;
    return error.problems.map(({ source, line, message }) => redact(`\`${source}:${line}\`: ${message}`));
  }
}

/** One slip in the owner's settings must not stop every repository, nor switch the owner's rules off. */
async function readOwnerLayer(repository: Readable, deployment: Layer): Promise<{ layer?: Layer; warning?: string }> {
  const current = await readLayer(repository);
  const [problem] = problemsWith([deployment], current);
  if (!problem) return { layer: current };
  const { api, name } = repository;
  const history = { ...name, path: SETTINGS_PATH, per_page: PER_PAGE };
  for await (const { data } of api.paginate.iterator(api.rest.repos.listCommits, history)) {
    for (const { sha } of data) {
      const layer = await readLayer(repository, sha);
      if (problemsWith([deployment], layer).length > 0) continue;
      const used = `their last valid version (${shortCommit(sha)}) was used`;
      return { layer, warning: `The owner's settings are broken, so ${used}. ${problem}` };
    }
  }
  return { warning: `The owner's settings have never been valid, so they were left out. ${problem}` };
}

/** The deployment's, the owner's and the repository's settings, never from the change under review. */
export async function readSettings(repository: Readable, ownerApi?: Repository["api"]): Promise<SettingsInForce> {
  const deployment = deploymentLayer();
  const [owner, own] = await Promise.all([
    ownerApi && readOwnerLayer({ api: ownerApi, name: { ...repository.name, repo: OWNER_REPOSITORY } }, deployment),
    readLayer(repository),
  ]);
  const beneath = owner?.layer ? [deployment, owner.layer] : [deployment];
  const problems = problemsWith(beneath, own);
  const { settings, warnings } = resolveSettings(own && problems.length === 0 ? [...beneath, own] : beneath);
  return { settings, problems, warnings: owner?.warning ? [owner.warning, ...warnings] : warnings, beneath };
}

/** A branch that left before the settings broke has valid ones too, but merging it would repair nothing. */
export async function repairsSettings(
  repository: Repository,
  { beneath }: SettingsInForce,
  { base, head }: { base: string; head: string },
): Promise<boolean> {
  const [before, after] = await Promise.all([base, head].map((commit) => readLayer(repository, commit)));
  const isChanged = before && after ? !before.content.equals(after.content) : before !== after;
  return isChanged && problemsWith(beneath, after).length === 0;
}
