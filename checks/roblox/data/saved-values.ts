import type { Analysis } from "../../../src/analysis/analyse.js";
import { memoized } from "../../../src/analysis/memoized.js";
import { locationOf, slotOf } from "../models/locations.js";
import type { StateChange } from "../models/state.js";
import { sampleOf } from "./loads.js";
import { accessesOf, isWrite } from "./stores.js";
import { ingredientsOf } from "./values.js";

const savedSlotsIn = memoized((analysis: Analysis) => {
  const places = sampleOf(accessesOf(analysis).filter(isWrite)).flatMap(({ value, call }) =>
    [...ingredientsOf(value, call)].flatMap((term) => (term.kind === "member" ? [locationOf(term, call.run)] : [])),
  );
  return new Set(places.filter(({ path }) => path.at(-1) === "Value").map(slotOf));
});

/** Whether a change sets a value object that the game writes to a data store, whatever it is called. */
export function isSavedValue(analysis: Analysis, { how, stake, location }: StateChange): boolean {
  return (
    how === "set" &&
    stake === "session" &&
    location.path.at(-1) === "Value" &&
    savedSlotsIn(analysis).has(slotOf(location))
  );
}
