import type { Site } from "../../source-file.js";
import type { MappedEntry } from "../entry-map.js";
import { not } from "../formula.js";
import type { Term } from "../terms.js";
import { isGameEntry, type Change, type GameEffect, type GameEntry } from "./entry.js";
import { empties } from "./gates.js";
import { isWithin, keysOf, leavesOf, slotOf } from "./slots.js";
import { increases } from "./state.js";
import { termsOfTest, type Test } from "./tests.js";

/** A receipt that is acknowledged on a path which cannot have granted its product. */
export interface Undelivered {
  readonly acknowledgement: GameEffect;
  /** What every grant needs, and the acknowledgement does not. */
  readonly test: Test;
  readonly isOfProduct: boolean;
}

const uses = (field: string, terms: readonly Term[]): boolean =>
  leavesOf(...terms).some((leaf) => slotOf(leaf)?.field === field);

/** The saved marks of a purchase that a handler sets, having found them unset. */
function purchaseRecordsIn(entry: GameEntry): Change[] {
  const isMark = ({ slot }: Change): boolean => entry.state.isDurable(slot) && uses("PurchaseId", keysOf(slot));
  const isTested = (mark: Change): boolean =>
    entry.paths.testsOf(mark)?.some(({ sense, slots }) => sense === "absent" && slots[0]?.key === mark.slot.key) ===
    true;
  return entry.changes.filter((change) => !empties(change) && isMark(change) && isTested(change));
}

/** Whether the head does in another way what the base did at `site`: record the purchase, or find its buyer and product. */
export function keepsReceiptSafe(
  base: MappedEntry | undefined,
  head: MappedEntry | undefined,
  site: Site | undefined,
): boolean {
  if (!base || !head || !site || !isGameEntry(base) || !isGameEntry(head)) return false;
  const isThere = (other: Site | undefined): boolean =>
    other?.file === site.file && other.start < site.end && site.start < other.end;
  const records = purchaseRecordsIn(head);
  const [old] = purchaseRecordsIn(base);
  if (!old || records.length === 0) return false;
  if (isThere(old.site)) return records.some(({ slot }) => slot.medium === "saved");
  const kindOf = ({ atom, slots, holds }: Test): string | undefined =>
    !holds || atom.relation !== "true" || uses("PurchaseId", [atom.left])
      ? undefined
      : uses("ProductId", [atom.left])
        ? "product"
        : slots.every(({ owner }) => owner === "caller")
          ? "buyer"
          : undefined;
  const lost = (base.paths.testsOf(old) ?? []).filter(({ atom }) => isThere(atom.site)).map(kindOf);
  const kept = records.flatMap((record) => head.paths.testsOf(record) ?? []).map(kindOf);
  return lost.length > 0 && lost.every((kind) => kind && kept.includes(kind)) && undeliveredIn(head).length === 0;
}

export function undeliveredIn({ effects, changes, looks, paths }: GameEntry): Undelivered[] {
  const deliveries = [
    ...changes.filter(
      (change) =>
        increases(change) &&
        !uses("PurchaseId", [change.value, ...change.slot.steps.filter((step) => typeof step !== "string")]),
    ),
    ...effects.filter(({ act }) => act === "unseen"),
  ];
  const [first] = deliveries;
  const isRecord = ({ atom, slots: [slot] }: Test): boolean =>
    slotOf(atom.left) !== undefined &&
    slot?.medium === "table" &&
    slot.owner === "caller" &&
    slot.steps.slice(slot.ownedAt).every((step) => step === "Data") &&
    // Reading a field of a record that is missing would have thrown.
    looks.find(({ slots }) => slots.some((one) => isWithin(one, slot)))?.slots.some(({ key }) => key === slot.key) ===
      true;
  const needed = (first ? (paths.testsOf(first) ?? []) : []).filter(
    (test) =>
      test.holds &&
      test.atom.relation === "true" &&
      (isRecord(test) || (test.slots.length > 0 && test.slots.every(({ field }) => field === "ProductId"))) &&
      deliveries.every(({ when }) => paths.isPossible(when, not(test.atom)) === false),
  );
  return effects
    .filter(({ act }) => act === "acknowledge")
    .flatMap((acknowledgement) => {
      const recorded = (paths.testsOf(acknowledgement) ?? []).filter(
        (test) => test.holds && uses("PurchaseId", termsOfTest(test)),
      );
      const test = needed.find(({ atom }) =>
        paths.isPossible(acknowledgement.when, not(atom), ...recorded.map((one) => not(one.atom))),
      );
      return test ? [{ acknowledgement, test, isOfProduct: !isRecord(test) }] : [];
    });
}
