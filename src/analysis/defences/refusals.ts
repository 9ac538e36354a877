import type { Site } from "../source-file.js";
import { truthOf } from "./conditions.js";
import { not, type Formula } from "./formula.js";
import type { Guard, Outcome } from "./profile.js";
import type { Exit, Reading, Region } from "./reading.js";
import { isErrorValue, isPrivileged, isQuestion, isRefusalStatus, wordingOf } from "./roles.js";
import type { Term } from "./terms.js";

/** A longer branch is work of its own, and what it logs says nothing of why it was taken. */
const MAX_REFUSAL_STEPS = 4;

function grants({ frame, plan }: Reading, value: Term): boolean {
  return (
    isPrivileged(value, plan.names) ||
    (frame.passes !== undefined && value.value === frame.passes) ||
    value.tip === "PurchaseGranted"
  );
}

function rejects({ frame }: Reading, { how, value }: Pick<Exit, "how" | "value">): boolean {
  return how === "throw" || value.value === !(frame.passes ?? true) || isErrorValue(value);
}

/** `callback(new Error())` and its kin refuse without leaving. */
function handsOnError({ kind, name, fields }: Outcome): boolean {
  const error = fields.get("0");
  return (
    kind === "call" &&
    /^(?:callback|cb|done|next|reject|destroy)$/.test(name) &&
    error?.operator === "call" &&
    error.tip.endsWith("Error")
  );
}

/** Notes what one side of a branch does to those who take it. */
export function noteRefusal(
  reading: Reading,
  taken: Formula,
  tested: readonly string[],
  site: Site,
  side: Region,
  other: Region,
): void {
  const exit = side.when === false ? side.exits.at(-1) : undefined;
  const granted =
    other.when === false && other.exits.length === 1
      ? other.exits.find(({ value }) => grants(reading, value))
      : undefined;
  let manner: Guard["manner"] = "skips";
  // Acknowledging a receipt early is how a repeat is turned away.
  if (exit && side.exits.some(({ value }) => grants(reading, value) && value.tip !== "PurchaseGranted")) return;
  const reports =
    exit && side.outcomes.length <= MAX_REFUSAL_STEPS
      ? side.outcomes.flatMap(({ fields }) =>
          [...fields.values()].filter((field) => field.text ?? isRefusalStatus(field)),
        )
      : [];
  if (exit)
    manner =
      reports.some(isErrorValue) || exit.how === "throw" || side.exits.every((each) => rejects(reading, each))
        ? "rejects"
        : "leaves";
  else if (side.outcomes.length <= MAX_REFUSAL_STEPS && side.outcomes.some(handsOnError) && other.outcomes.length > 0)
    manner = "rejects";
  // Going on after a refusal is not a refusal itself.
  else if (other.when === false && other.exits.every((each) => rejects(reading, each))) return;
  else if (granted && isPrivileged(granted.value, reading.plan.names)) manner = "rejects";
  const shown = exit ?? granted;
  reading.guard(taken, site, {
    manner,
    tested,
    said: shown ? [shown.value, ...reports].flatMap(wordingOf) : [],
    exit: shown?.site,
  });
}

/** Notes a `return`. A condition that is returned is a branch between the two answers. */
export function noteResult(reading: Reading, value: Term, site: Site): void {
  const { passes, outermost, form } = reading.frame;
  const note = (name: string, weight: "grants" | "ends" | "none", when: Formula, result = value): void => {
    if (outermost) reading.outcome({ kind: "return", name, fields: new Map([["result", result]]), weight }, site, when);
  };
  const isCondition = value.truth !== undefined && value.operator !== "??";
  if (
    isCondition ||
    (passes !== undefined && value.value === undefined && value.operator !== "record" && isQuestion(form.name)) ||
    (passes !== undefined &&
      value.operator === "call" &&
      /^(?:is|has|can|verify|check|test|starts|match|fullmatch)/i.test(value.tip))
  ) {
    const passing = passes === false ? not(truthOf(value)) : truthOf(value);
    if (outermost)
      reading.guard(not(passing), site, {
        manner: passes === undefined ? "skips" : "rejects",
        tested: value.names,
        said: [],
      });
    return note(String(passes ?? true), passes === undefined ? "ends" : "grants", passing);
  }
  for (const { when, term } of value.options ?? [{ when: true, term: value }]) {
    const name =
      term.value === undefined
        ? grants(reading, term)
          ? term.tip
          : term.items?.[0]?.value
            ? String(term.items[0].value)
            : "a result"
        : String(term.value ?? "nothing");
    note(
      name,
      grants(reading, term) ? "grants" : rejects(reading, { how: "return", value: term }) ? "none" : "ends",
      when,
      term,
    );
  }
}
