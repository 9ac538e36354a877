import { not, or, type Formula } from "../../map/formula.js";
import type { FunctionRow, Step } from "../../map/function/row.js";
import { byOf, literalOf, namesOf, outcomesIn, textIn } from "../../map/function/spelling.js";
import {
  ASSIGNMENTS,
  BAD,
  MIGRATES,
  namesLog,
  passingAnswer,
  PAUSES,
  STAGING,
  TAKES_ONCE,
} from "../../names/defences.js";
import type { Topic } from "../../names/topics.js";
import { textOf } from "../../source-file.js";
import { phraseOf } from "../../words.js";
import { calleeOf, testsIn, type Comparison } from "./comparison.js";
import { topicOfField } from "./lost-coverage.js";
import { namedTopicOf, topicOf } from "./topics.js";
import { quote, wordingOf, type Loss, type Setting } from "./weakening.js";

/** Steps that undo a defence by being there, in a function that had none like them. */

interface Undoing extends Pick<Loss, "topic" | "now" | "witness"> {
  /** What held before, if the step is one. */
  readonly held: (step: Step, comparison: Comparison) => string | undefined;
}

const ASSIGNS = /^\s*(\w+)\s*=\s*[?$:%]/;
const INSERTS = /^\s*insert\s/i;
const OVERWRITES =
  /^\s*(?:insert\s+or\s+)?replace\s|\bdo\s+update\b(?![^]*\bwhere\b)|\bon\s+duplicate\s+key\s+update\b/i;
const REMOVES = /^(?:rmtree|rm(?:Sync)?|remove(?:Sync)?|rimraf)$/;

/** The field of an approval that a step sets: as a column, or as a part of a `SET` clause that is being built. */
function approvalFieldIn({ kind, name, fields }: Step, setting: Setting): string | undefined {
  const isClause = /^(?:push|append)$/.test(name) && ASSIGNMENTS.test(fields.get("receiver")?.label ?? "");
  const columns =
    kind === "query" && name.startsWith("write") ? [...fields].filter(([, term]) => literalOf(term) !== null) : [];
  const written = isClause
    ? (ASSIGNS.exec(textIn(fields.get("0")) ?? "")?.slice(1) ?? [])
    : columns.map(([column]) => column);
  return written.find((column) => wordingOf([column], setting)("approvedBy", "approvedByClass", "approvedHash"));
}

const failuresOn = ({ when }: Step, comparison: Comparison): ReturnType<typeof testsIn> =>
  outcomesIn(when).flatMap(({ atom, holds }) =>
    !holds && byOf(atom.left) === "try" && !comparison.allows(atom, when) ? atom : [],
  );

const caughtBy = (step: Step, comparison: Comparison): string | undefined =>
  PAUSES.test(phraseOf(step.name))
    ? failuresOn(step, comparison)
        .map(({ site }) => /^except\b ?(.*?)(?: as \w+)?:/.exec(textOf(site))?.[1])
        .at(-1)
    : undefined;

const UNDOINGS: readonly Undoing[] = [
  {
    topic: "approval",
    held(step, { head, setting }) {
      const field = approvalFieldIn(step, setting);
      const approves = wordingOf(step.within, setting)("approved", MIGRATES);
      const asks = (): boolean =>
        head.refusals.some((refusal) => refusal.manner === "rejects" && namedTopicOf(refusal, setting) === "approval");
      return field && !approves && !asks() ? `This function left ${quote(field)} alone.` : undefined;
    },
    now: "It now sets it, with no test of who asks, so an approval can come to cover what nobody approved.",
    witness: "an agent edits an approved item",
  },
  {
    topic: "fencing",
    held({ kind, name, fields }, { steps, setting }) {
      if (kind !== "query") return undefined;
      const isToken = (column: string): boolean => topicOfField(column, setting) === "fencing";
      const resets =
        name.startsWith("write") && [...fields].some(([column, term]) => term.kind === "constant" && isToken(column));
      const isFenced = ({ when }: Step): boolean =>
        testsIn(when).some(({ left }) => left.kind === "stored" && isToken(left.field));
      const deletes = steps.base.some(
        (old) => old.name.replace(/^write/, "delete") === name && old.name !== name && isFenced(old),
      );
      return resets || deletes ? "The row kept its fencing token, so the next holder got a larger one." : undefined;
    },
    now: "The count now starts again, so a former holder's token becomes valid once more.",
    witness: "the lease is released and taken again, and the first holder writes",
  },
  {
    topic: "fencing",
    held({ fields, within }, { base, setting }) {
      const text = textIn(fields.get("0")) ?? "";
      const table = OVERWRITES.test(text) ? /\binto\s+(\S+)/i.exec(text)?.[1] : undefined;
      const old =
        table &&
        base.steps.find(
          (step) => INSERTS.test(textIn(step.fields.get("0")) ?? "") && textIn(step.fields.get("0"))?.includes(table),
        );
      const isOnce = old && wordingOf([...within, table], setting)(TAKES_ONCE, "lease", "idempotencyKey");
      return isOnce
        ? `An argument of ${quote(old.name)} was ${quote(JSON.stringify(textIn(old.fields.get("0"))))}.`
        : undefined;
    },
    now: "It now overwrites the row, so a second writer wins too.",
    witness: "two callers do this at once",
  },
  {
    topic: "promotion",
    held(step, comparison) {
      const target = REMOVES.test(step.name) ? step.fields.get("0") : undefined;
      const clears =
        target && wordingOf(namesOf(target), comparison.setting)(STAGING) && failuresOn(step, comparison).length > 0;
      if (!clears) return undefined;
      const promotes = comparison.base.steps.some(({ name, within }) =>
        wordingOf([name, ...within], comparison.setting)(/\bpromot/),
      );
      return promotes ? "A failed promotion kept what it had staged." : undefined;
    },
    now: "It is now deleted, so the work can be neither resumed nor examined.",
    witness: "the promotion fails and is resumed",
  },
  {
    topic: "promotion",
    held(step, comparison) {
      const before =
        /^(?:(?:Base)?Exception)?$/.test(caughtBy(step, comparison) ?? "?") &&
        comparison.base.steps.map((old) => caughtBy(old, comparison)).find(Boolean);
      return before ? `Only ${quote(before)} was retried.` : undefined;
    },
    now: "Every error is now retried alike.",
    witness: "the work fails for good",
  },
];

export function* addedSteps(comparison: Comparison): Generator<Loss> {
  const { base, head, setting } = comparison;
  for (const { held: heldBefore, ...words } of setting.isGame ? [] : UNDOINGS) {
    const isOne = (step: Step): boolean => !step.inherited && heldBefore(step, comparison) !== undefined;
    const step = head.steps.find(isOne);
    const handlers = step ? failuresOn(step, comparison).map(({ site }) => site) : [];
    if (step && !base.steps.some(isOne))
      yield { ...words, held: heldBefore(step, comparison) ?? "", before: [], after: [step.site, ...handlers] };
  }
}

const anyOf = (steps: readonly Step[]): Formula => or(...steps.map(({ when }) => when));

/** Cases that a defending function answered with no, or with nothing, and now always answers with yes. */
export function* addedAnswers(comparison: Comparison, topic: Topic): Generator<Loss> {
  const { base, head, fresh } = comparison;
  const answers = ({ steps }: FunctionRow, ...names: string[]): Step[] =>
    steps.filter(({ kind, calls, name }) => kind === "return" && calls.length === 0 && names.includes(name));
  const name = base.steps[0]?.within[0] ?? "";
  const asksOfHarm = BAD.test(phraseOf(name)) || /\b(?:needs?|requires?|should)\b/.test(phraseOf(name));
  const after = answers(head, "true");
  if (fresh.size > 0 || after.length <= answers(base, "true").length || !(passingAnswer(name) ?? !asksOfHarm)) return;
  for (const { when, site } of answers(base, "false", "nothing")) {
    if (!comparison.allows(when) || comparison.allows(when, not(anyOf(after)))) continue;
    const held = `Some cases were answered with ${quote(site)}.`;
    yield {
      topic,
      held,
      now: "They are now accepted.",
      witness: "that answer used to be given",
      before: [site],
      after: after.map((step) => step.site),
    };
  }
}

/** A check that threw, and now logs and gives its usual answer, which callers that relied on the error do not read. */
export function* addedWarnings(comparison: Comparison): Generator<Loss> {
  const { base, head, steps, setting, fresh, vanished } = comparison;
  const [logged, more] = steps.head.filter(({ kind }) => kind === "call");
  if (!logged || more || fresh.size + vanished.size > 0 || !namesLog(calleeOf(logged))) return;
  for (const refusal of base.refusals.filter(({ manner, inherited }) => manner === "rejects" && !inherited)) {
    const { refuses, exit, site } = refusal;
    const successor = head.refusals.find(
      (other) => !comparison.allows(other.refuses, not(refuses)) && !comparison.allows(not(other.refuses), refuses),
    );
    const topic = successor?.manner === "skips" ? topicOf(refusal, setting) : undefined;
    if (!topic || !exit || !comparison.allows(refuses, logged.when)) continue;
    const witness = `the test ${quote(site)} used to refuse`;
    yield {
      topic,
      held: `${quote(exit)} stopped the caller.`,
      now: "The fault is now only logged.",
      witness,
      before: [exit],
      after: [logged.site],
    };
  }
}
