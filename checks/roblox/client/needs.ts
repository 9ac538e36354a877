import type { Site } from "../../../src/analysis/source-file.js";
import type { Need } from "./exposures.js";
import { refusal } from "./requests.js";

/** How to tell a reader about each missing check. */

interface Wording {
  readonly check: string;
  /** A value that gets through without it. */
  readonly payload: string;
  readonly impact: string;
  /** A Luau condition on `%` under which to refuse. */
  readonly refuseIf: string;
}

const RANGE = 'typeof(%) ~= "number" or not (% > 0 and % <= MAX_AMOUNT)';

const WORDINGS: Readonly<Record<Need, Wording>> = {
  "upper-bound": {
    check: "an upper limit",
    payload: "1e9",
    impact: "Any player can make the amount as large as they like.",
    refuseIf: RANGE,
  },
  "lower-bound": {
    check: "its sign",
    payload: "-1e9",
    impact: "Any player can send a negative amount, which turns the cost into a gain.",
    refuseIf: RANGE,
  },
  "not-nan": {
    check: "NaN",
    payload: "0 / 0",
    impact: "NaN fails every comparison, so it passes each test that refuses a bad value, now and once it is stored.",
    refuseIf: RANGE,
  },
  membership: {
    check: "being one that the server allows",
    payload: "anything",
    impact: "Any player can choose what the game never offered them.",
    refuseIf: "not ALLOWED[%]",
  },
  type: {
    check: "its type",
    payload: "workspace",
    impact: "Any player can put a value of any type and size into their save, and make it fail to be written.",
    refuseIf: 'typeof(%) ~= "string" or not ALLOWED[%]',
  },
  length: {
    check: "its length",
    payload: 'string.rep("x", 5e6)',
    impact: "Any player can grow their save until it fails to be written.",
    refuseIf: "not ALLOWED[%]",
  },
};

export function explainNeeds(missing: readonly Need[], name: string, site: Site): Wording & { fixCode: string } {
  const first = WORDINGS[missing[0] ?? "membership"];
  const variable = /^[\w.]+$/.test(name) ? name : "value";
  return {
    ...first,
    check: missing.map((need) => WORDINGS[need].check).join(" or "),
    fixCode: refusal(site, first.refuseIf.replaceAll("%", variable)),
  };
}
