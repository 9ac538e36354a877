import {
  accessesIn,
  BLOCKER,
  BLOCKER_TABLE,
  callsTo,
  comparisonsIn,
  functionNamesAt,
  hasHumanApproval,
  hasName,
  LOCK,
  LOCK_COLUMN,
  meaning,
  namesChecked,
  namesIn,
  namesOfOperand,
  outcomeOf,
  outermostRuns,
  ownSources,
  phraseOf,
  RUNS_WORK,
  uses,
  type Compare,
  type Event,
  type NameTest,
  type Program,
  type Run,
} from "../../src/analysis/index.js";
import type { Concept } from "../../src/settings/settings.js";
import type { Rule, Settings } from "../rule.js";
import { traceTo } from "../trace.js";
import { isApprovedState, stateWrittenBy, wordsOf } from "./states.js";

interface Need {
  readonly what: string;
  readonly isCheck: NameTest;
  /** Whether the project keeps what the check would read. */
  readonly isKept: boolean;
}

function needsOf(program: Program, settings: Settings): Need[] {
  const matching = (pattern: RegExp) => (name: string) => pattern.test(phraseOf(name));
  const keeps = (concept: Concept): boolean => uses(program, settings, concept);
  return [
    {
      what: "that a human approved it",
      isCheck: meaning(settings, "approvedByClass", "human"),
      isKept: keeps("approvedByClass"),
    },
    {
      what: "that its description still has the approved hash",
      isCheck: meaning(settings, "approvedHash", "hash"),
      isKept: keeps("approvedHash"),
    },
    { what: "that it is not locked", isCheck: matching(LOCK), isKept: hasName(program, LOCK_COLUMN) },
    { what: "that nothing blocks it", isCheck: matching(BLOCKER), isKept: hasName(program, BLOCKER_TABLE) },
  ];
}

/** Where a run picks items because they are approved: in a query, or in a test of their state. */
function selectionsIn(run: Run, settings: Settings): Event[] {
  const isApproved = (word: string): boolean => isApprovedState(word, settings);
  const wantsApproved = ({ operator, left, right }: Compare): boolean =>
    operator === "==" &&
    namesOfOperand(left).some((name) => /^(?:state|status)$/i.test(name)) &&
    namesOfOperand(right).flatMap(namesIn).some(isApproved);
  const queries = accessesIn(run).filter(({ verb, tests }) => verb === "read" && tests.some(wantsApproved));
  const tests = run.events.filter((event) =>
    comparisonsIn(outcomeOf(event)).some(
      ({ operator, operands }) =>
        (operator === "==" || operator === "!=") &&
        operands.some((operand) => operand.kind === "member" && wordsOf(operand).length === 0) &&
        operands.flatMap(wordsOf).some(isApproved),
    ),
  );
  return [...queries.map(({ event }) => event), ...tests];
}

export const uncheckedDispatch: Rule = {
  id: "approval/unchecked-dispatch",
  category: "dispatch",
  severity: "high",
  title: "Work is dispatched on its state alone",
  invariant: "Dispatch takes only items that a human approved, whose text is unchanged, and that are free to run.",
  surfaces: ["dispatch"],
  platform: "host",
  reference: {
    risk: "The state says that something was approved once. Only the approver's class and the stored hash say that a person approved the text which the agent is about to receive.",
    file: "queue.ts",
    wrong: `export function getDispatchableItems() {\n  return db.prepare("SELECT id, approved_hash FROM items WHERE state = 'approved' AND approved_by_class = 'human'").all();\n}\n`,
    right: `export function getDispatchableItems() {\n  const items = db.prepare("SELECT * FROM items WHERE state = 'approved' AND approved_by_class = 'human'").all();\n  return items.filter((item) => sha256(item.description) === item.approved_hash);\n}\n`,
    limits:
      "It knows a dispatcher by its name and by its choice of approved items, and asks only for checks of what the project records. It cannot prove that two dispatchers never take one item.",
  },
  *checkRuns(analysis, settings) {
    const { program } = analysis;
    const dispatches = meaning(settings, "dispatch");
    const isDispatcher = (name: string): boolean => dispatches(name) || RUNS_WORK.test(phraseOf(name));
    for (const run of outermostRuns(analysis).filter(({ functions }) =>
      [...functions.keys()].some(({ name }) => isDispatcher(name)),
    )) {
      // What changes an item's state has checks of its own, which are not the dispatcher's.
      const movers = new Set(
        accessesIn(run).flatMap((access) => (stateWrittenBy(access) ? (access.event.stack?.function.form ?? []) : [])),
      );
      const isOwn = ({ stack }: Event): boolean =>
        !stack || isDispatcher(stack.function.form.name) || !movers.has(stack.function.form);
      const selection = selectionsIn(run, settings).find(
        (event) => isOwn(event) && functionNamesAt(event).some(isDispatcher),
      );
      if (!selection || !(hasHumanApproval(program, settings) || uses(program, settings, "approvedHash"))) continue;
      const name = functionNamesAt(selection).findLast(isDispatcher) ?? "";
      const checked = namesChecked(run, isOwn);
      const callers = program
        .once(ownSources)
        .filter(
          (file) =>
            run.kind === "function" &&
            file !== callsTo(selection)[0]?.function.site.file &&
            file.text.includes(`${name}(`),
        );
      const mayBeInCaller = (isCheck: NameTest): boolean => callers.some(({ text }) => namesIn(text).some(isCheck));
      const missing = needsOf(program, settings).filter(
        ({ isCheck, isKept }) => isKept && !checked.some(isCheck) && !mayBeInCaller(isCheck),
      );
      if (missing.length === 0) continue;
      const what = new Intl.ListFormat("en").format(missing.map((need) => need.what));
      yield {
        at: selection.site,
        run,
        trace: traceTo(selection, "approved items are chosen"),
        message: `\`${name}\` takes an approved item without checking ${what}.`,
        impact: "An agent can be started on work that no person approved as it now stands, or that is not free to run.",
        reproduction: `Store an approved item that would fail such a check, then call \`${name}\`: it is taken.`,
        fix: `Before handing an item on, check ${what}.`,
        regressionTest: `Store an item that fails each check and expect \`${name}\` to leave them all out.`,
      };
    }
  },
};
