import type { Analysis } from "../../analyse.js";
import type { Event, Run } from "../../flow/run.js";
import { MoveReader } from "./moves.js";
import { itemKeysOf } from "./slots.js";
import { GameState } from "./state.js";
import { Tables } from "./tables.js";
import { GameTerms } from "./term-reader.js";

/** What all of a game's runs do to its state. The map is made from it, and the rules about values consult it. */
interface Survey {
  readonly state: GameState;
  readonly readers: ReadonlyMap<Run, MoveReader>;
}

const surveys = new WeakMap<Analysis | Run, Survey>();

export function surveyOf(analysis: Analysis, valuables: readonly string[]): Survey {
  const known = surveys.get(analysis);
  if (known) return known;
  const tables = new Tables(analysis);
  const readers = new Map(analysis.runs.map((run) => [run, new MoveReader(run, new GameTerms(run, tables))]));
  const survey = { readers, state: new GameState([...readers.values()], tables, valuables) };
  for (const key of [analysis, ...analysis.runs]) surveys.set(key, survey);
  return survey;
}

export const isSurveyed = (run: Run): boolean => surveys.has(run);

/** What the state that an event changes is to a player: a currency, a collection, something else that is saved, or none of these. */
export function worthOf(event: Event): "wealth" | "items" | "saved" | "allowance" | undefined {
  const survey = surveys.get(event.run);
  const [move] = survey?.readers.get(event.run)?.of(event) ?? [];
  if (!survey || !move || move.slot.medium === "made") return undefined;
  const { slot } = move;
  if (survey.state.isAllowance(slot)) return "allowance";
  if (survey.state.isTraded(slot)) return itemKeysOf(slot).length > 0 ? "items" : "wealth";
  return slot.owner !== "shared" && survey.state.isDurable(slot) ? "saved" : undefined;
}
