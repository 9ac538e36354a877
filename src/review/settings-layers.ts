import { isDeepStrictEqual } from "node:util";
import { rules } from "../../checks/index.js";
import { redact } from "../analysis/credentials.js";
import { UserError } from "../errors.js";
import { decodeText } from "../languages/text.js";
import type { Layer } from "../settings/deployment.js";
import { limitsFrom, oversizeSettings } from "../settings/limits.js";
import { entriesOf, withEntries } from "../settings/merge.js";
import { parseSettings, type ParsedSettings, type SettingsProblem } from "../settings/parse.js";
import { DEFAULT_SETTINGS, type Settings } from "../settings/settings.js";

export interface Origin {
  readonly source: string;
  readonly line: number;
  readonly locked: boolean;
}

export interface ResolvedSettings {
  readonly settings: Settings;
  /** By dotted key. A key that is absent has its default. */
  readonly origins: Readonly<Record<string, Origin | undefined>>;
  /** Values that were not applied because an earlier layer locks their key. */
  readonly warnings: readonly string[];
}

export class SettingsError extends UserError {
  constructor(readonly problems: readonly (SettingsProblem & { readonly source: string })[]) {
    super(redact(problems.map(({ source, line, message }) => `${source}:${line}: ${message}`).join("\n")));
  }
}

function parseLayer({ source, content }: Layer): ParsedSettings {
  const limits = limitsFrom(process.env);
  if (content.length > limits.settingsBytes)
    throw new SettingsError([{ source, line: 1, message: oversizeSettings(limits) }]);
  const parsed = parseSettings(
    decodeText(content),
    rules.map(({ id }) => id),
  );
  if (parsed.problems.length > 0) throw new SettingsError(parsed.problems.map((problem) => ({ source, ...problem })));
  return parsed;
}

type Locks = ReadonlyMap<string, string>;

/** The layer that locks a key. A locked pack locks its rules. */
function lockOn(locks: Locks, key: string): string | undefined {
  const [group = key, name = ""] = key.split(".");
  const ofPack = group === "rules" ? locks.get(`packs.${name.split("/")[0] ?? ""}`) : undefined;
  return locks.get(key) ?? locks.get(group) ?? ofPack;
}

/** Turning a pack off would turn off its locked rules too. */
function lockAgainst(locks: Locks, key: string, value: unknown): string | undefined {
  const prefix = `rules.${key.slice("packs.".length)}/`;
  const turnsOff = key.startsWith("packs.") && value === false;
  return (
    lockOn(locks, key) ??
    (turnsOff ? [...locks].find(([locked]) => locked === "rules" || locked.startsWith(prefix))?.[1] : undefined)
  );
}

/** A rule set for some paths is no way round a lock: it keeps the locked packs and rules as they are. */
function pinOverrides(overrides: Settings["overrides"], locks: Locks, settings: Settings): Settings["overrides"] {
  const pinned = <T>(
    map: "packs" | "rules",
    own: Readonly<Record<string, T>> | undefined,
    beneath: Readonly<Record<string, T>>,
  ): Record<string, T> => {
    const isLocked = ([key, value]: [string, T]): boolean => lockAgainst(locks, `${map}.${key}`, value) !== undefined;
    const kept = map === "rules" ? Object.entries(beneath).filter(isLocked) : [];
    return Object.fromEntries([...Object.entries(own ?? {}).filter((entry) => !isLocked(entry)), ...kept]);
  };
  return overrides.map(({ paths, packs, rules: own }) => ({
    paths,
    packs: pinned("packs", packs, settings.packs),
    rules: pinned("rules", own, settings.rules),
  }));
}

/** Lays each layer over those before it. Throws `SettingsError` for the first that is broken. */
export function resolveSettings(layers: readonly Layer[]): ResolvedSettings {
  let settings = DEFAULT_SETTINGS;
  const origins: Record<string, Origin> = {};
  const warnings: string[] = [];
  const locks = new Map<string, string>();
  for (const layer of layers) {
    const { source } = layer;
    const { settings: own, lineOf } = parseLayer(layer);
    const beneath = new Map(entriesOf(settings));
    const overrides =
      own.overrides && locks.size > 0 ? { overrides: pinOverrides(own.overrides, locks, settings) } : {};
    const applied = entriesOf({ ...own, ...overrides } as typeof own).filter(([key, value]) => {
      const line = lineOf(["review", ...key.split(".")]);
      const lockedBy = lockAgainst(locks, key, value);
      if (lockedBy === undefined) origins[key] = { source, line, locked: false };
      else if (!isDeepStrictEqual(value, beneath.get(key)))
        warnings.push(`${source}:${line}: \`${key}\` is locked by ${lockedBy}, so this value is not used.`);
      return lockedBy === undefined;
    });
    settings = withEntries(settings, applied);
    for (const key of own.locked ?? []) if (!locks.has(key)) locks.set(key, source);
  }
  for (const [key, origin] of Object.entries(origins))
    origins[key] = { ...origin, locked: lockOn(locks, key) !== undefined };
  return { settings, origins, warnings };
}
