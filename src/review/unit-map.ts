import type { Analysis, Postponed } from "../analysis/analyse.js";
import { functionsOf } from "../analysis/flow/resolve.js";
import type { Run } from "../analysis/flow/run.js";
import { mapOf, type MappedEntry } from "../analysis/map/entry-map.js";
import { surveyOf } from "../analysis/map/game/game.js";
import { memoized } from "../analysis/memoized.js";
import { textOf } from "../analysis/source-file.js";
import { spells } from "./peer-units.js";
import type { RuleSet } from "./rule-set.js";

/** In a unit of no more entry points than this, all are peers. */
export const FEW_PEERS = 40;
/** In a larger one, this many are run for one question about peers. */
const SAMPLED_PEERS = 16;

function mapperOf(analysis: Analysis, { settings }: RuleSet): (run: Run) => readonly MappedEntry[] {
  if (analysis.platform === "host") return (run) => mapOf(analysis, run, settings.names);
  return (run) => (run.entry ? [surveyOf(analysis, settings.economy.valuables).rowOf(run)] : []);
}

/** The rows of one unit, each made when it is first wanted. */
export class UnitMap {
  readonly hasPostponed: boolean;
  /** It has too many entry points to run them all for peers. */
  readonly isSampled: boolean;
  private readonly rowsOf: (run: Run) => readonly MappedEntry[];

  constructor(
    readonly analysis: Analysis,
    ruleSet: RuleSet,
  ) {
    const { runs, postponed = [] } = analysis;
    this.hasPostponed = postponed.length > 0;
    this.isSampled = this.hasPostponed && [...runs, ...postponed].filter(({ entry }) => entry).length > FEW_PEERS;
    this.rowsOf = memoized(mapperOf(analysis, ruleSet));
  }

  /** Of the runs that have been made. */
  rows(isWanted: (run: Run) => boolean = () => true): MappedEntry[] {
    return this.analysis.runs.filter(isWanted).flatMap(this.rowsOf);
  }

  /** Of the postponed entry points. Those that name the resource come first, and then those beside `near`. */
  peersFor(resource: string | undefined, near: MappedEntry): MappedEntry[] {
    const { postponed = [] } = this.analysis;
    const rankOf = ({ entry }: Postponed): number => {
      const sites = [entry.site, ...functionsOf(entry.handler).map(({ site }) => site)];
      const isBeside = sites.some(({ file }) => file === near.handler.file);
      const isNamed = resource !== undefined && spells([entry.route, ...sites.map(textOf)].join(), resource);
      return 2 * Number(isNamed) + Number(isBeside);
    };
    const chosen = this.isSampled
      ? postponed
          .map((peer) => ({ peer, rank: rankOf(peer) }))
          .filter(({ rank }) => rank > 0 || resource === undefined)
          .sort((a, b) => b.rank - a.rank)
          .slice(0, SAMPLED_PEERS)
          .map(({ peer }) => peer)
      : postponed;
    return chosen.flatMap((peer) => peer.run()).flatMap(this.rowsOf);
  }
}
