import { labelOf, type Comparison } from "./comparison.js";
import { and, atomsOf, not } from "./formula.js";
import { isWork, type HasMoved } from "./lost-steps.js";
import type { Outcome, Profile } from "./profile.js";
import { purposeOf } from "./purposes.js";
import { groupBy } from "./similarity.js";
import { topicOf } from "./topics.js";
import { phraseOf } from "./vocabulary.js";
import { quote, type Loss, type Topic } from "./weakening.js";
import { CLOCK, Wording, type Setting } from "./wording.js";

/** What an outcome keeps a record of, for a later check to read. */
export function recordOf(outcome: Outcome, setting: Setting): { topic: Topic; what: string } | undefined {
  const { kind, name, fields, weight } = outcome;
  // A branch that was passed over is named by its whole text.
  // A list can be added to by making a longer one.
  const appends = kind === "call" && name === "push";
  if (!(isWork(outcome) || appends) || (kind === "call" && /\s/.test(name)) || (kind === "query" && weight !== "acts"))
    return undefined;
  const values = [...fields.values()];
  const target = new Wording(
    [name, ...(kind === "query" ? fields.keys() : (fields.get("receiver")?.names ?? []))],
    setting,
  );
  const all = new Wording([name, ...values.flatMap(({ names }) => names)], setting);
  const cleared = kind === "store" && !values.at(-1)?.value && values.at(-1)?.value !== undefined;
  if (setting.roblox) {
    if (
      (kind === "store" || /^(?:SetAsync|UpdateAsync|insert|push|add|set)$/.test(name)) &&
      all.has(/\bpurchase id\b/) &&
      !cleared
    )
      return { topic: "receipt", what: "the purchase" };
    const stamps =
      kind === "store" && !cleared && (target.has("cooldown") || (target.has(/\blast\b/) && all.has(CLOCK)));
    return stamps ? { topic: "cooldown", what: "the use" } : undefined;
  }
  if (kind !== "call" && target.has("approvedBy", "approvedHash", "approvedByClass"))
    return { topic: "approval", what: "the state of the approval" };
  const spends = /^(?:delete|revoke|invalidate|consume)\b.*\b(?:token|nonce|otp|verification|grant|challenge)/.test(
    phraseOf(name),
  );
  if (spends && purposeOf(outcome, setting) === "gate") return { topic: "gate", what: "that the credential is spent" };
  if (
    /^(?:record|track|count|register)\w*(?:Failure|_failure)/.test(name) ||
    (kind === "store" && !cleared && target.has("breaker"))
  )
    return { topic: "dispatch", what: "the failure" };
  return weight === "acts" && target.has("idempotencyKey") ? { topic: "promotion", what: "the operation" } : undefined;
}

/** Records that are no longer written, while the rest of the function stays. */
export function* lostRecords({ base, head, outcomes, setting }: Comparison, hasMoved: HasMoved): Generator<Loss> {
  const records = (profile: Profile): Map<string, Outcome[]> =>
    groupBy(profile.outcomes, (outcome) => recordOf(outcome, setting)?.what ?? "");
  const [before, after] = [records(base), records(head)];
  const alsoGone = outcomes.base.filter(
    (outcome) =>
      outcome.weight === "acts" &&
      !outcome.inherited &&
      !recordOf(outcome, setting) &&
      !outcomes.head.some((other) => labelOf(other) === labelOf(outcome)),
  );
  if (alsoGone.length > 0 || !outcomes.pairs.some((pair) => pair.head.weight !== "none")) return;
  const emptied = outcomes.pairs.filter((pair) => !recordOf(pair.head, setting)).map((pair) => pair.base);
  for (const outcome of [...outcomes.base, ...emptied].filter(({ inherited }) => !inherited)) {
    const kept = recordOf(outcome, setting);
    if (!kept || (after.get(kept.what)?.length ?? 0) >= (before.get(kept.what)?.length ?? 0) || hasMoved(kept.what))
      continue;
    yield {
      topic: kept.topic,
      held: `${quote(outcome.site)} recorded ${kept.what}.`,
      now: "Nothing records it here now, so the check that reads the record cannot see it.",
      witness: `a later check depends on the record of ${kept.what}`,
      before: [outcome.site, ...outcome.calls],
      after: [],
    };
  }
}

/** Records that are still written, but no longer every time that the work after them is done. */
export function* skippedRecords(comparison: Comparison): Generator<Loss> {
  const { outcomes, setting, solver, fresh, vanished } = comparison;
  for (const { base, head } of comparison.isReworked ? [] : outcomes.pairs) {
    const kept = base.inherited ? undefined : recordOf(base, setting);
    if (!kept) continue;
    const added = atomsOf(head.when).filter(({ key, relation }) => fresh.has(key) && relation !== "throws");
    const gone = atomsOf(base.when).filter(({ key }) => vanished.has(key));
    // With tests both gone and new, the condition may only have been written another way.
    if (added.length > 0 && gone.length > 0) continue;
    const skipped = and(base.when, not(head.when));
    const goesOn = outcomes.pairs.some(
      (other) =>
        (other.head.weight === "acts" || other.head.weight === "minor") &&
        other.base.site.start > base.site.start &&
        solver.allows(and(skipped, other.base.when), other.head.when),
    );
    if (!goesOn) continue;
    yield {
      topic: kept.topic,
      held: `${quote(base.site)} recorded ${kept.what}.`,
      now: "That is now left out in some cases, and the work is done all the same.",
      witness: `a later check depends on the record of ${kept.what}`,
      before: [...gone.map(({ site }) => site), base.site],
      after: added.map(({ site }) => site),
    };
  }
}

const ASSIGNS = /^\s*(\w+)\s*=\s*[?$:%]/;

/** The fields of an approval that an outcome sets: as columns, or as a part of a `SET` clause that is being built. */
function approvalFieldsIn({ kind, name, fields, weight }: Outcome, setting: Setting): string[] {
  const inClause =
    /^(?:push|append)$/.test(name) && /field|set|update|assign/i.test(fields.get("receiver")?.names[0] ?? "");
  const written =
    kind === "query" && weight === "acts" && name.startsWith("update")
      ? [...fields].flatMap(([column, { value }]) => (value === null ? [] : [column]))
      : inClause
        ? (ASSIGNS.exec(fields.get("0")?.text ?? "")?.slice(1) ?? [])
        : [];
  return written.filter((column) =>
    new Wording([column], setting).has("approvedBy", "approvedByClass", "approvedHash"),
  );
}

/** A function that approves nothing, and now rewrites a part of an approval's record. */
export function* forgedRecords({ base, head, setting }: Comparison): Generator<Loss> {
  const writes = (outcome: Outcome): boolean => !outcome.inherited && approvalFieldsIn(outcome, setting).length > 0;
  const added = setting.roblox || base.outcomes.some(writes) ? undefined : head.outcomes.find(writes);
  if (!added || new Wording(added.within, setting).has("approved", /\b(?:migrat\w+|backfill|init\w*)\b/)) return;
  if (head.guards.some((guard) => guard.manner === "rejects" && topicOf(guard, setting) === "approval")) return;
  const field = quote(approvalFieldsIn(added, setting)[0] ?? "");
  yield {
    topic: "approval",
    held: `This function left ${field} alone.`,
    now: "It now sets it, with no test of who asks, so an approval can come to cover what nobody approved.",
    witness: "an agent edits an approved item",
    before: [],
    after: [added.site],
  };
}

/** A lease's row that kept its fencing token when it was given up, and now loses it. */
export function* forgottenTokens({ base, head, outcomes, setting }: Comparison): Generator<Loss> {
  const isToken = (name: string): boolean => new Wording([name], setting).has("fencingToken");
  const resets = ({ kind, name, fields }: Outcome): boolean =>
    kind === "query" &&
    name.startsWith("update") &&
    [...fields].some(([column, { value }]) => value !== undefined && isToken(column));
  const isFenced = ({ when }: Outcome): boolean =>
    atomsOf(when).some(({ operands }) => operands.some(({ operator, tip }) => operator === "column" && isToken(tip)));
  const deletes = ({ kind, name }: Outcome): boolean =>
    kind === "query" &&
    outcomes.base.some(
      (old) => isFenced(old) && old.name.startsWith("update ") && old.name.replace("update", "delete") === name,
    );
  const forgets = (base.outcomes.some(resets) ? undefined : head.outcomes.find(resets)) ?? outcomes.head.find(deletes);
  if (!forgets || forgets.inherited) return;
  yield {
    topic: "fencing",
    held: "The row kept its fencing token, so the next holder got a larger one.",
    now: "The count now starts again, so a former holder's token becomes valid once more.",
    witness: "the lease is released and taken again, and the first holder writes",
    before: [],
    after: [forgets.site],
  };
}
