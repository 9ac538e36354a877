import type { Need } from "../../../src/analysis/index.js";

/** How to tell a reader about each missing check. */

interface Wording {
  readonly check: string;
  /** A value that gets through without it. */
  readonly payload: string;
  readonly impact: string;
}

const WORDINGS: Readonly<Record<Need, Wording>> = {
  "upper-bound": {
    check: "an upper limit",
    payload: "1e9",
    impact: "Any player can make the amount as large as they like.",
  },
  "lower-bound": {
    check: "its sign",
    payload: "-1e9",
    impact: "Any player can send a negative amount, which turns the cost into a gain.",
  },
  "not-nan": {
    check: "NaN",
    payload: "0 / 0",
    impact: "NaN fails every comparison, so it passes each test that refuses a bad value, now and once it is stored.",
  },
  membership: {
    check: "being one that the server allows",
    payload: "anything",
    impact: "Any player can choose what the game never offered them.",
  },
  type: {
    check: "its type",
    payload: "workspace",
    impact: "Any player can put a value of any type and size into their save, and make it fail to be written.",
  },
  length: {
    check: "its length",
    payload: 'string.rep("x", 5e6)',
    impact: "Any player can grow their save until it fails to be written.",
  },
};

export function explainNeeds(missing: readonly Need[]): Wording {
  const first = WORDINGS[missing[0] ?? "membership"];
  return {
    ...first,
    check: missing.map((need) => WORDINGS[need].check).join(" or "),
  };
}
