import { namesConsent, namesOffer, namesPhase, namesRevision, namesTrade } from "../../names.js";
import { grantsIn, itemOf, roughCausesOf, testsAt } from "./causes.js";
import type { Change, GameEntry } from "./entry.js";
import { empties } from "./gates.js";
import { inputsIn, isIdentity, itemKeysOf, leavesOf, namesIn, slotOf, type Slot } from "./slots.js";

/** A changed offer clears acceptance. */

interface Trade {
  readonly offers: Set<string>;
  readonly consents: Set<string>;
}

const fieldsOf = (slot: Slot): string[] => namesIn(slot).slice(1);

/** The tables that hold trades: by their names, or because what one player gets of another's waits for flags in them. */
function tradesIn(entries: readonly GameEntry[]): Map<string, Trade> {
  const trades = new Map<string, Trade>();
  const tradeOf = ({ root }: Slot): Trade =>
    trades.get(root) ?? (trades.set(root, { offers: new Set(), consents: new Set() }).get(root) as Trade);
  const flags = entries.flatMap(({ changes, state }) =>
    changes.filter(({ slot, value }) => slot.medium === "table" && value.key === "true" && !state.isDurable(slot)),
  );
  for (const { slot, request } of flags)
    if (fieldsOf(slot).some(namesConsent) && [...namesIn(slot), ...request].some(namesTrade)) tradeOf(slot);
  for (const entry of flags.length > 0 ? entries : [])
    for (const grant of grantsIn(entry).filter(({ slot }) => slot.owner === "related")) {
      const sources = leavesOf(grant.value, ...itemOf(grant)).flatMap((leaf) => slotOf(leaf) ?? []);
      const asked = testsAt(grant, entry).flatMap(({ sense, slots }) => (sense === "present" ? slots : []));
      for (const consent of asked.filter((slot) =>
        flags.some((flag) => flag.slot.root === slot.root && flag.slot.field === slot.field),
      )) {
        const offers = sources.filter((slot) => slot.root === consent.root && !grant.slot.who?.key.includes(slot.key));
        for (const { field } of offers) tradeOf(consent).offers.add(field);
        if (offers.length > 0) tradeOf(consent).consents.add(consent.field);
      }
    }
  return trades;
}

/** The changes to an offer that neither ask whether it was accepted nor take the acceptance back. */
export function staleOffersIn(entries: readonly GameEntry[]): Change[] {
  const trades = tradesIn(entries);
  const looked = trades.size > 0 ? entries.flatMap(({ looks }) => looks.flatMap(({ slots }) => slots)) : [];
  const twoSided = new Set(
    looked.flatMap(({ owner, root, field }) => (owner === "related" ? [`${root} ${field}`] : [])),
  );
  return entries.flatMap((entry) =>
    entry.changes.filter((change) => {
      const { slot, act, value } = change;
      const trade = trades.get(slot.root);
      const isConsent = (one: Slot): boolean =>
        fieldsOf(one).some((field) => namesConsent(field) || trade?.consents.has(field));
      const isOffer = fieldsOf(slot).some((field) => namesOffer(field) || trade?.offers.has(field));
      const isClients =
        act === "insert" ||
        (empties(change) && itemKeysOf(slot).length > 0) ||
        inputsIn(value, ...itemKeysOf(slot).slice(-1)).length > 0;
      if (!trade || !isClients || !isOffer || isConsent(slot)) return false;
      const { tests, beside } = roughCausesOf(change, entry);
      // It is the other player's consent that must go.
      const isOwnOnly = (one: Slot): boolean =>
        itemKeysOf(one).some(isIdentity) ||
        (one.owner === "caller" && itemKeysOf(one).length === 0 && twoSided.has(`${one.root} ${one.field}`));
      const asks = tests.some(({ slots }) =>
        slots.some((one) => (isConsent(one) && !isOwnOnly(one)) || namesPhase(one.field)),
      );
      const undoes = ({ slot: other, act: how }: Change): boolean =>
        (isConsent(other) && !isOwnOnly(other)) ||
        (how === "remove" && fieldsOf(other).length === 0) ||
        namesRevision(other.field);
      return !asks && !beside.some((other) => other.slot.root === slot.root && undoes(other));
    }),
  );
}
