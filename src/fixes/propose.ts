import { extensionOf } from "../languages/text.js";
import type { Subject } from "../review/options.js";
import { undefinedNames } from "./names.js";
import { patchOf, replacing, type Patch, type Strategy } from "./patch.js";
import { argumentList } from "./strategies/argument-list.js";
import { boundValues } from "./strategies/bound-values.js";
import { containedPath } from "./strategies/contained-path.js";
import { economy } from "./strategies/economy.js";
import { lostDefence } from "./strategies/lost-defence.js";
import { peerCheck } from "./strategies/peer-check.js";
import { peerFilter } from "./strategies/peer-filter.js";
import { peerMiddleware } from "./strategies/peer-middleware.js";

const MAX_PATCHES = 4;

/** The edit that a rule gives itself. */
const rulesOwn: Strategy = ({ candidate: { report } }) =>
  report.replacement
    ? [patchOf(report.replacement.at.file, [replacing(report.replacement.at, report.replacement.text)], report.fix)]
    : [];

const STRATEGIES: readonly Strategy[] = [
  rulesOwn,
  argumentList,
  boundValues,
  containedPath,
  lostDefence,
  peerMiddleware,
  peerFilter,
  peerCheck,
  economy,
];

/** The fixes for a finding that parse and use no undefined name. */
export function patchesFor(subject: Subject): Patch[] {
  const { program, change } = subject;
  const patches = new Map<string, Patch>();
  for (const strategy of STRATEGIES) {
    for (const patch of strategy(subject)) {
      const { file, text } = patch;
      if (text === file.text || patches.has(text) || extensionOf(file.path) === "ipynb") continue;
      const earlier = change?.base.file(change.fileAt(file.path)?.oldPath ?? "");
      if (undefinedNames(program, file, text, earlier)?.length === 0) patches.set(text, patch);
      if (patches.size === MAX_PATCHES) return [...patches.values()];
    }
  }
  return [...patches.values()];
}
