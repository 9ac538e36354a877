import type { Exact, Test } from "../../map/function/row.js";
import { literalOf, partsOf, piecesOf, textIn, tipOf } from "../../map/function/spelling.js";
import { isCut } from "./lesser.js";

/** A value that is first brought to its plain form passes an allow list more easily, and a ban less. */

/** What a call that loses detail makes of a text, where that is known. */
function appliedTo(text: string, call: Exact): string | undefined {
  const method = tipOf(call);
  if (/^(?:lower|toLowerCase|casefold)$/.test(method)) return text.toLowerCase();
  if (/^(?:upper|toUpperCase)$/.test(method)) return text.toUpperCase();
  if (method === "basename") return text.slice(text.lastIndexOf("/") + 1);
  const [, sought, put] = partsOf(call);
  const unifiesSlashes = /^\\+$/.test(textIn(sought) ?? textIn(partsOf(sought)[0]) ?? "") && literalOf(put) === "/";
  return method.startsWith("replace") && unifiesSlashes ? text.replaceAll("\\", "/") : undefined;
}

/** Whether a term is made from the old one by steps that leave each banned text as it is. */
function keeps(term: Exact, old: Exact, banned: readonly string[]): boolean {
  if (term.key === old.key) return true;
  const isHarmless = !isCut(term) || (banned.length > 0 && banned.every((text) => appliedTo(text, term) === text));
  return isHarmless && partsOf(term).some((part) => keeps(part, old, banned));
}

const textsIn = (term: Exact): string[] => piecesOf(term, 2).flatMap((piece) => textIn(piece) ?? []);

/** Both sides are brought to one case. */
const isFoldedAlike = (old: readonly Exact[], now: readonly Exact[]): boolean =>
  now.every(
    (side, at) => tipOf(side) === tipOf(now[0]) && appliedTo("", side) === "" && partsOf(side)[0]?.key === old[at]?.key,
  );

/** Whether a new test holds of all that an old one did. */
export function bansMore(old: Test, now: Test): boolean {
  if (!old.right || !now.right) return false;
  // A long list is one test, where a short one is a test for each entry.
  const isListed =
    old.relation === "==" && now.relation === "in" && partsOf(now.right).some(({ key }) => key === old.right?.key);
  if (old.relation !== now.relation && !isListed) return false;
  if (isListed || old.right.key === now.right.key) return keeps(now.left, old.left, textsIn(old.right));
  if (old.left.key === now.left.key) return keeps(now.right, old.right, textsIn(old.left));
  return isFoldedAlike([old.left, old.right], [now.left, now.right]);
}
