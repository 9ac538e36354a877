import { isVouchedFor } from "../map/callers-rows.js";
import type { Effect, Written } from "../map/effect.js";
import { guardsOf } from "../map/guards.js";
import { privilegesOf } from "../map/standing.js";
import { has, isCaller, isInputTerm, partsIn, type Term } from "../map/terms.js";
import { fieldKey, namesActor, namesMoney, namesPrivilege } from "../names.js";
import { counterpartsOf, type EntryPair } from "./pairing.js";

/** A field whose value the server decided in the base, and the caller names in the head. */
export interface LostSay {
  readonly effect: Effect;
  readonly written: Written;
  readonly input: Term;
  readonly before: Term;
  readonly old: Effect;
}

const keysOf = (term: Term, test: (part: Term) => boolean): string[] =>
  partsIn(term)
    .filter(test)
    .map(({ key }) => key);
const isFromStore = ({ kind }: Term): boolean => kind === "stored";

function isTakenOver({ field, term, among }: Written, before: Term): boolean {
  const isChosen =
    term.kind === "input" || (term.kind === "derived" && term.by === "either" && term.parts.some(isInputTerm));
  if (namesMoney(field)) return has(before, isFromStore) && (isChosen || !has(term, isFromStore));
  return (
    isChosen &&
    !among &&
    (isCaller(before) || (!has(before, isInputTerm) && (namesActor(field) || namesPrivilege(field))))
  );
}

export function lostSays({ base, head }: EntryPair): LostSay[] {
  if (!base || !head || head.kind === "function") return [];
  return head.effects.flatMap((effect) =>
    effect.written.flatMap((written) => {
      const olds = has(written.term, isInputTerm) ? counterpartsOf(effect, base, head) : [];
      const terms = olds.flatMap((old) =>
        old.written.filter(({ field }) => fieldKey(field) === fieldKey(written.field)),
      );
      const sent = terms.flatMap(({ term }) => keysOf(term, isInputTerm));
      const input = partsIn(written.term).find((part) => isInputTerm(part) && !sent.includes(part.key));
      const [[old], [before]] = [olds, terms];
      if (!input || !old || !before || !terms.every(({ term }) => isTakenOver(written, term))) return [];
      const guarded = guardsOf(effect);
      // A value that is tested against what is stored, or that only the privileged may name, is still the server's.
      const isTested = guarded.guards.some(
        ({ atom, shape }) => shape !== "confinement" && atom.key.includes(input.key),
      );
      const isHeld =
        isTested || isVouchedFor(input, guarded) || (privilegesOf(effect).length > 0 && !namesActor(written.field));
      return isHeld ? [] : { effect, written, input, before: before.term, old };
    }),
  );
}
