import { housePack } from "../../checks/house/index.js";
import { packs } from "../../checks/index.js";
import type { Pack, Rule } from "../../checks/rule.js";
import type { Model } from "../analysis/flow/model.js";
import { placeFileAround } from "../languages/index.js";
import { pathMatcher } from "../settings/globs.js";
import type { Settings, Severity } from "../settings/settings.js";

type Choices = Partial<Pick<Settings, "packs" | "rules">>;

/** Which rules apply where, and how severely. */
export class RuleSet {
  readonly packs: readonly Pack[];
  /** The rules that are on for at least some paths. */
  readonly rules: readonly Rule[];
  readonly models: readonly Model[];
  readonly isIgnored: (path: string) => boolean;
  private readonly overrides: readonly (Choices & { readonly matches: (path: string) => boolean })[];

  /** Patterns name the repository's files, so `holderOf` gives the one that a script was found in. */
  constructor(
    readonly settings: Settings,
    holderOf = (path: string): string => path,
  ) {
    const matcher = (globs: readonly string[]): ((path: string) => boolean) => {
      const matches = pathMatcher(globs);
      return (path) => matches(placeFileAround(path) ? path : holderOf(path));
    };
    this.isIgnored = matcher(settings.ignore);
    this.overrides = settings.overrides.map((override) => ({ ...override, matches: matcher(override.paths) }));
    const isOnSomewhere = (rule: Rule): boolean =>
      [[settings], ...this.overrides.map((override) => [settings, override])].some(
        (layers) => choose(rule, layers) !== "off",
      );
    const all = [...packs, housePack(settings)];
    this.rules = all.flatMap((pack) => pack.rules).filter(isOnSomewhere);
    this.packs = all.filter((pack) => pack.rules.some(isOnSomewhere));
    this.models = [...new Set(this.packs.flatMap((pack) => pack.models?.(settings) ?? []))];
  }

  /** The severity that the settings give a rule at a path, if they give one. */
  settingFor(rule: Rule, path: string): Severity | "off" | undefined {
    return choose(rule, [this.settings, ...this.overrides.filter((override) => override.matches(path))]);
  }
}

/** Within one layer a rule's own setting wins over its pack's. A later layer wins over both. */
function choose({ id }: Rule, layers: readonly Choices[]): Severity | "off" | undefined {
  const pack = id.slice(0, id.indexOf("/"));
  let packIsOn = true;
  let chosen: Severity | "off" | undefined;
  for (const { packs: switches, rules } of layers) {
    packIsOn = rules?.[id] !== undefined || (switches?.[pack] ?? packIsOn);
    chosen = rules?.[id] ?? chosen;
  }
  return packIsOn ? chosen : "off";
}
