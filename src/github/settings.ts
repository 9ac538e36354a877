import { redact } from "../analysis/credentials.js";
import { shortCommit } from "../report/markdown/text.js";
import { resolveSettings, SettingsError } from "../review/settings-layers.js";
import { deploymentLayer, type Layer } from "../settings/deployment.js";
import { SETTINGS_PATH, type Settings } from "../settings/settings.js";
import { PER_PAGE, unlessMissing, unlessRefused, type Repository } from "./repository.js";

const OWNER_REPOSITORY = ".github";

type Readable = Pick<Repository, "api" | "name">;

export interface SettingsInForce {
  /** If the repository's own are broken, those of the layers beneath. */
  readonly settings: Settings;
  /** What is wrong with the repository's own, as prose. */
  readonly problems: readonly string[];
  readonly warnings: readonly string[];
  readonly beneath: readonly Layer[];
  /** Which layers were read, as prose. */
  readonly layers: string;
  /** Set if the operator requires the owner's layer and there is none: why nothing can be reviewed. */
  readonly lacking?: string;
}

/** A way to the owner's `.github` repository. */
export interface OwnerAccess {
  readonly api: Repository["api"];
  /** Whether the token is known to cover it. If not, it can still be read if it is public. */
  readonly isGranted: boolean;
}

/** The owner's layer, or why there is none, as prose. */
export interface OwnerLayer {
  readonly layer?: Layer;
  readonly absence?: string;
  readonly warning?: string;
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
async function lastValidOf(repository: Readable, deployment: Layer, current: Layer): Promise<OwnerLayer> {
  const [problem] = problemsWith([deployment], current);
  if (!problem) return { layer: current };
  const { api, name } = repository;
  const history = { ...name, path: SETTINGS_PATH, per_page: PER_PAGE };
  for await (const { data } of api.paginate.iterator(api.rest.repos.listCommits, history)) {
    for (const { sha } of data) {
      const layer = await readLayer(repository, sha);
      if (problemsWith([deployment], layer).length > 0) continue;
      const used = `their last valid version (${shortCommit(sha)}) was used`;
      return {
        layer,
        absence: layer ? undefined : "the file is broken",
        warning: `The owner's settings are broken, so ${used}. ${problem}`,
      };
    }
  }
  return {
    absence: "the file is broken",
    warning: `The owner's settings have never been valid, so they were left out. ${problem}`,
  };
}

/** An App that is installed everywhere and gets no token for the repository knows that there is none. */
export async function ownerAccess(
  granted: Repository["api"] | undefined,
  isInstalledEverywhere: () => Promise<boolean>,
  otherwise: Repository["api"],
): Promise<OwnerAccess | undefined> {
  if (granted) return { api: granted, isGranted: true };
  return (await isInstalledEverywhere()) ? undefined : { api: otherwise, isGranted: false };
}

/** `access` is undefined where the owner is known to have no such repository. */
export async function readOwnerLayer(
  owner: string,
  access: OwnerAccess | undefined,
  deployment: Layer,
): Promise<OwnerLayer> {
  const shown = `\`${owner}/${OWNER_REPOSITORY}\``;
  if (!access) return { absence: `there is no ${shown} repository` };
  const { api, isGranted } = access;
  const repository = { api, name: { owner, repo: OWNER_REPOSITORY } };
  const ifVisible = <Result>(request: Promise<Result>): Promise<Result | undefined> =>
    isGranted ? request : unlessRefused(request);
  const current = await ifVisible(readLayer(repository));
  if (current) return lastValidOf(repository, deployment, current);
  // GitHub answers 404 both for no file and for no access. Only the first lets the repository itself be read.
  return (await ifVisible(api.rest.repos.get(repository.name)))
    ? { absence: `${shown} has no \`${SETTINGS_PATH}\`` }
    : { absence: `Gatehouse has no access to ${shown}, or it does not exist` };
}

/** The deployment's, the owner's and the repository's settings, never from the change under review. */
export async function readSettings(
  repository: Readable,
  access?: OwnerAccess,
  requireOwner = false,
): Promise<SettingsInForce> {
  const deployment = deploymentLayer();
  const [owner, own] = await Promise.all([
    readOwnerLayer(repository.name.owner, access, deployment),
    readLayer(repository),
  ]);
  const beneath = owner.layer ? [deployment, owner.layer] : [deployment];
  const problems = problemsWith(beneath, own);
  const isOwnUsed = own && problems.length === 0;
  const { settings, warnings } = resolveSettings(isOwnUsed ? [...beneath, own] : beneath);
  const read = ["the deployment's", owner.layer && "the owner's", isOwnUsed && "the repository's"].filter(Boolean);
  // The owner's repository is where they are put right.
  const isLacking = requireOwner && !owner.layer && repository.name.repo !== OWNER_REPOSITORY;
  return {
    settings,
    problems,
    warnings: owner.warning ? [owner.warning, ...warnings] : warnings,
    beneath,
    layers: `${new Intl.ListFormat("en-GB").format(read as string[])}.${owner.layer ? "" : ` The owner's were not read: ${owner.absence}.`}`,
    lacking: isLacking ? `This deployment requires the owner's settings, and ${owner.absence}.` : undefined,
  };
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
