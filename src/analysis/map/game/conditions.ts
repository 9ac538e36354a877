import { extendsFacts, findFact, type Fact } from "../../flow/facts.js";
import { constantOf, contentsOf } from "../../flow/resolve.js";
import type { Call, Run } from "../../flow/run.js";
import { choice, type ChoiceValue, type Option, type Value } from "../../flow/values.js";
import { isCallerValue } from "../../models/roblox/platform.js";
import { namesStaff } from "../../names.js";
import type { Site } from "../../source-file.js";
import { Conditions } from "../conditions.js";
import { and, atom, not, sidesOf, unseenAtomsOf, type Atom, type Formula } from "../formula.js";
import { related, truthOf } from "../relations.js";
import { CLOCK, constantTerm, derivedTerm, ownTerm, type Term } from "../terms.js";
import { isForgeable } from "./rights.js";
import { CALLER_SLOT, leavesOf, slotOf, termOfSlot } from "./slots.js";
import { isEmpty, type GameTerms } from "./term-reader.js";

const MAX_CASES = 12;
/** A `pcall` or a `try` failed. */
export const FAILURE = "failure";

/** What a library's middleware sees to. */
const PROMISED: Readonly<Partial<Record<string, Term>>> = {
  authorized: derivedTerm("?isStaff", [termOfSlot(CALLER_SLOT)]),
  throttled: derivedTerm("throttled", [CLOCK]),
};

const partsOfPath = (path: Formula): Formula[] =>
  typeof path === "object" && path.kind === "and" ? [path, ...path.parts] : [path];

/** One round of a loop stands for all, so a variable is not left as it was before the loop. */
function afterLoop(value: ChoiceValue): ChoiceValue {
  const [before, ...rounds] = value.options;
  const start = value.site ? undefined : before?.facts;
  const isOfLoop = start && rounds.length > 0 && rounds.every(({ facts }) => facts && extendsFacts(facts, start));
  if (!isOfLoop || before?.value.kind !== "constant" || before.value.value !== true) return value;
  // A flag that each round overwrites speaks only for the last.
  const isOverwritten = ({ value: flag, facts }: Option): boolean =>
    flag.kind === "operation" &&
    facts !== undefined &&
    !findFact(facts, "true", flag) &&
    !findFact(facts, "false", flag);
  if (rounds.every(isOverwritten)) return value;
  // `ok = ok and test` gives the old `ok` only where an earlier round failed.
  const tested = (one: Value): Value =>
    one.kind === "choice" && one.site
      ? choice(
          one.options.filter((option) => option.value !== before.value),
          one.site,
        )
      : one;
  return choice(rounds.map((round) => ({ ...round, value: tested(round.value) })));
}

/** The conditions of a game's run. A row of a catalogue stays one term, so that a price can be matched with its test. */
export class GameConditions extends Conditions {
  private readonly failures = new Map<Site | undefined, Formula>();
  /** The answers of the game's own functions that are asked, by a name such as `isAdmin`, about the caller. */
  private readonly verdicts = new Map<Value | undefined, Call>();

  constructor(
    run: Run,
    readonly reader: GameTerms,
    private readonly isRight: (test: Atom) => boolean,
  ) {
    super(run);
    for (const call of run.events)
      if (call.kind === "call" && call.targets.length > 0 && namesStaff(call.method) && call.args.some(isCallerValue))
        this.verdicts.set(call.result, call);
  }

  override termOf(value: Value): Term {
    return this.reader.of(value);
  }

  override valuesOf(value: Value): (readonly [Formula, Value])[] {
    if (value.kind !== "choice" || value.size > MAX_CASES) return [[true, this.reader.words.get(value) ?? value]];
    const terms = value.options.map((option) => this.termOf(option.value));
    const isSent = this.termOf(value).kind === "input";
    const kept = new Set(
      terms.filter((term) => !isEmpty(term) && !(isSent && term.kind === "constant")).map(({ key }) => key),
    );
    const isDefaulted = kept.size === 1 && this.termOf(value).kind !== "constant";
    if (isDefaulted && !value.options.some((option) => option.value.kind === "choice" && option.value.size > 2))
      return [[true, value]];
    return value.options.flatMap(({ value: one, facts }) =>
      this.valuesOf(one).map(([when, inner]) => [and(this.pathTo(facts), when), inner] as const),
    );
  }

  override outcomeOf(test: Value, holds: boolean, site: Site | undefined): Formula {
    const outcome = this.reader.selves.searches.has(test) || this.outcomeByShape(test, holds, site);
    const call = this.verdicts.get(test);
    if (!call || typeof outcome === "boolean") return outcome;
    // Its name stands in only where nothing that it tests is known for a right, or for one that can be forged.
    const own = unseenAtomsOf([outcome], new Set(partsOfPath(this.pathTo(call.facts))));
    const isKnown = own.some(
      (one) =>
        this.isRight(one) || leavesOf(...sidesOf(one)).some((leaf) => leaf.kind === "input" || isForgeable(leaf)),
    );
    const answer = derivedTerm(`?${call.method}`, [termOfSlot(CALLER_SLOT)]);
    return isKnown ? outcome : and(outcome, truthOf(answer, holds, { site: call.site, inQuery: false }));
  }

  private outcomeByShape(test: Value, holds: boolean, site: Site | undefined): Formula {
    if (test.kind === "choice") return and(this.successIn(test, holds), super.outcomeOf(afterLoop(test), holds, site));
    // What stops at zero is zero once it is not above it.
    const [left, right] =
      test.kind === "operation" && /^(?:[=<>]=|<)$/.test(test.operator)
        ? test.operands.map((one) => this.termOf(one))
        : [];
    const floored =
      left?.kind === "derived" && left.by === "max" && right?.key === "0"
        ? left.parts.filter(({ key }) => key !== "0")
        : [];
    if (floored.length === 1 && test.kind === "operation" && /^(?:>=|<)$/.test(test.operator))
      return (test.operator === ">=") === holds;
    if (floored[0] && floored.length === 1)
      return related("<=", floored[0], constantTerm(0), holds, { site: test.site, inQuery: false });
    const isLookUp = test.kind === "member" || (test.kind === "operation" && test.operator === "in");
    if (!isLookUp) return super.outcomeOf(test, holds, site);
    const [sought, list] = test.kind === "operation" ? test.operands : [];
    const word = sought && this.reader.words.get(sought);
    if (word && list?.kind === "object" && contentsOf(list).length > 0)
      return (
        contentsOf(list).some(({ key, value }) => [key, value].some((one) => constantOf(one) === constantOf(word))) ===
        holds
      );
    const term = this.termOf(test);
    if (this.reader.isTable(term)) return holds;
    // In Luau 0 and the empty text are true.
    if (term.kind === "constant") return (term.value !== null && term.value !== false) === holds;
    const where = { site: test.kind === "operation" ? test.site : site, inQuery: false };
    return test.kind === "member" || slotOf(term) || term.kind === "derived" ? truthOf(term, holds, where) : true;
  }

  /** What a `pcall` gives is true only where nothing was caught. */
  private successIn({ options, site }: ChoiceValue, holds: boolean): Formula {
    const { value, facts } = options.at(-1) ?? {};
    const isOfAttempt = facts?.fact.name === "caught" && facts.fact.site === site;
    return holds && isOfAttempt && value?.kind === "constant" && !value.value ? not(this.ofFact(facts.fact)) : true;
  }

  protected override ofFact(fact: Fact): Formula {
    const promised = PROMISED[fact.name];
    if (promised) return atom("true", promised, undefined, { site: fact.site, inQuery: false });
    if (fact.name !== "caught") return fact.event ? true : super.ofFact(fact);
    const { site } = fact;
    const failure = derivedTerm(FAILURE, [ownTerm(FAILURE), constantTerm(this.failures.size)]);
    if (!this.failures.has(site)) this.failures.set(site, atom("true", failure, undefined, { site, inQuery: false }));
    return this.failures.get(site) ?? true;
  }
}
