import type { Facts } from "../../flow/facts.js";
import type { Event, Run } from "../../flow/run.js";
import type { Value } from "../../flow/values.js";
import type { Site } from "../../source-file.js";
import type { Effect } from "../effect.js";
import type { MappedEntry } from "../entry-map.js";
import type { Formula } from "../formula.js";
import type { Term } from "../terms.js";
import type { How, MoveReader } from "./moves.js";
import type { Paths } from "./paths.js";
import type { Slot } from "./slots.js";
import type { GameState } from "./state.js";

/** A game's entry point on the map. */

/** `power`: a kick, a ban, a broadcast. `pause`: other handlers run. `unseen`: the caller goes to code out of sight. */
export type Act = How | "power" | "pause" | "unseen" | "acknowledge" | "other";

export interface GameEffect extends Effect {
  readonly event: Event;
  readonly act: Act;
  readonly slot: Slot | undefined;
  /** The amount of a gain or loss, or else what is stored or acted on. */
  readonly value: Term;
  /** What was stored, as the run had it. */
  readonly stored: Value;
  /** The entry point's name, then the action where one remote serves several. */
  readonly request: readonly string[];
  /** Where its amount is one of several, when each is. */
  readonly amounts: readonly Formula[];
  /** Where the old value was put in a variable, from which the new one is worked out. */
  readonly readAt?: Site;
}

export type Change = GameEffect & { readonly slot: Slot };

/** A place where the run looks at its state. */
export interface Look {
  readonly event: Event;
  readonly slots: readonly Slot[];
}

export interface GameEntry extends MappedEntry {
  readonly run: Run;
  readonly effects: readonly GameEffect[];
  readonly changes: readonly Change[];
  readonly looks: readonly Look[];
  readonly state: GameState;
  readonly paths: Paths;
  readonly moves: MoveReader;
  /** Any event of the run as an effect, to ask what guards it. `facts` may hold more than the event's own. */
  readonly effectAt: (event: Event, facts?: Facts) => GameEffect;
}

export const isGameEntry = (entry: MappedEntry): entry is GameEntry => "paths" in entry;
export const isGameEffect = (effect: Effect): effect is GameEffect => "act" in effect;
