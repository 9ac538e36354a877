import {
  callsTo,
  conditionsOf,
  gameOf,
  sameSite,
  termsOf,
  type Event,
  type Move,
  type Run,
} from "../../../src/analysis/index.js";

const LISTENS = /\.Prompt(?:GamePass|Bundle|)PurchaseFinished\.(?:Connect|Once)$/;
/** The listener's argument that says whether the player paid. */
const WAS_PURCHASED = 2;

/** What the listeners of a pass's prompt grant whether or not the player went through with it. */
export function grantsOnCancel(runs: readonly Run[]): Move[] {
  const listeners = runs.flatMap(({ events }) =>
    events.filter((event) => event.kind === "call" && LISTENS.test(event.name)),
  );
  const isUnasked = (event: Event): boolean => {
    const [start] = callsTo(event);
    if (!start || !listeners.some(({ site }) => sameSite(site, start.site))) return false;
    const paid = start.given.args[WAS_PURCHASED];
    return !paid || !conditionsOf(event.facts).some(({ subject }) => termsOf(subject).includes(paid));
  };
  return (listeners.length > 0 ? runs : []).flatMap((run) =>
    run.kind === "function"
      ? (gameOf(run)
          .grantsIn(run)
          .find(({ event }) => isUnasked(event)) ?? [])
      : [],
  );
}
