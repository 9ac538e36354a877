import type { Tree } from "../analysis/tree.js";
import { resolveSettings, SettingsError, type ResolvedSettings } from "../review/settings-layers.js";
import { deploymentLayer, type Layer } from "../settings/deployment.js";
import { limitsFrom } from "../settings/limits.js";
import { SETTINGS_PATH, type Settings } from "../settings/settings.js";

function layersIn(tree: Tree): Layer[] {
  const kind = tree.entries.get(SETTINGS_PATH)?.kind;
  if (!kind) return [];
  const [content = { reason: "is not a regular file" }] =
    kind === "file" ? tree.read([SETTINGS_PATH], limitsFrom(process.env).settingsBytes) : [];
  if (!Buffer.isBuffer(content))
    throw new SettingsError([{ source: SETTINGS_PATH, line: 1, message: `The file ${content.reason}.` }]);
  return [{ source: SETTINGS_PATH, content }];
}

export function settingsIn(tree: Tree, beneath: readonly Layer[] = []): ResolvedSettings {
  return resolveSettings([deploymentLayer(), ...beneath, ...layersIn(tree)]);
}

/** The base's settings. A change that edits broken ones is judged by the layer beneath, so that it can repair them. */
export function settingsForChange(base: Tree, head: Tree): Settings {
  try {
    return settingsIn(base).settings;
  } catch (error) {
    if (
      !(error instanceof SettingsError) ||
      base.entries.get(SETTINGS_PATH)?.id === head.entries.get(SETTINGS_PATH)?.id
    )
      throw error;
    return resolveSettings([deploymentLayer()]).settings;
  }
}
