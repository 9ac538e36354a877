import { memoized } from "../memoized.js";
import { textOf } from "../source-file.js";
import type { Effect } from "./effect.js";
import type { Atom } from "./formula.js";
import type { Guard } from "./guards.js";
import { describe, type Term } from "./terms.js";

/** Guards and effects in words. */

const MAX_QUOTED = 90;
const MAX_SPELLED = 200;
const NEGATED: Readonly<Record<string, string>> = { "==": "!=", in: "not in" };

/** `a + -1 * b <= 5` as `a <= b + 5`. */
function spelledSum(sum: Term, bound: number, holds: boolean): string {
  const parts = sum.kind === "derived" && sum.by === "+" ? sum.parts : [sum];
  const negated = (part: Term): Term | undefined =>
    part.kind === "derived" && part.by === "*" && part.parts[0]?.key === "-1" ? part.parts[1] : undefined;
  const isStrict = !Number.isInteger(bound) && Number.isInteger(bound * 2);
  const rest = isStrict ? bound + 0.5 : bound;
  const right = parts
    .flatMap((part) => negated(part) ?? [])
    .map(describe)
    .join(" + ");
  const offset = right === "" ? String(rest) : rest === 0 ? "" : ` ${rest < 0 ? "-" : "+"} ${Math.abs(rest)}`;
  const operator = holds ? (isStrict ? "<" : "<=") : isStrict ? ">=" : ">";
  return `${parts
    .filter((part) => !negated(part))
    .map(describe)
    .join(" + ")} ${operator} ${right}${offset}`;
}

function spelled({ relation, left, right, bound }: Atom, holds: boolean): string {
  if (relation === "passed" && left.kind === "derived") return left.by.replace(/^behind \??/, "");
  if (relation === "<=") return spelledSum(left, bound ?? 0, holds);
  if (relation === "true") return `${holds ? "" : "no "}${describe(left)}`;
  const operator = holds ? relation : (NEGATED[relation] ?? `not ${relation}`);
  return `${describe(left)} ${operator} ${describe(right ?? left)}`;
}

const cut = (words: string): string => (words.length > MAX_SPELLED ? `${words.slice(0, MAX_SPELLED)}…` : words);
const toHold = memoized((atom: Atom) => cut(spelled(atom, true)));
const toFail = memoized((atom: Atom) => cut(spelled(atom, false)));

/** What a guard demands, in the map's words: `items.owner_id == caller.id`. */
export const demandOf = ({ atom, holds }: Pick<Guard, "atom" | "holds">): string => (holds ? toHold : toFail)(atom);

/** A guard as its author wrote it, where that is a short test of its own. */
export function sourceOf(guard: Guard): string {
  const { site, inQuery } = guard.atom;
  const text = site && !inQuery ? textOf(site).replace(/\s+/g, " ") : "";
  return text !== "" && text.length <= MAX_QUOTED ? text : demandOf(guard);
}

const VERBS: Readonly<Record<Effect["kind"], string>> = {
  read: "read",
  create: "create",
  write: "change",
  delete: "delete",
  "sign-in": "get",
  danger: "reach",
  call: "reach",
};

/** To follow "can": delete `items`. */
export function actionOf({ kind, name, resource }: Effect, whose = ""): string {
  if (kind === "sign-in") return "get a session";
  if (resource.startsWith("reply ")) return "get its answer";
  return `${VERBS[kind]} ${whose && VERBS[kind] !== "reach" ? `${whose} ` : ""}\`${name}\``;
}
