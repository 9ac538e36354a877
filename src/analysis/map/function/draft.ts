import type { FunctionExpr } from "../../../languages/form.js";
import type { Call, EventBase, Stack } from "../../flow/run.js";
import type { Value } from "../../flow/values.js";
import { queriesMadeBy } from "../../models/stores/queries.js";
import type { Query } from "../../models/stores/query.js";
import { namesPredicate, passingAnswer } from "../../names/defences.js";
import { isListed } from "../../words.js";
import { and, type Formula } from "../formula.js";
import { FunctionConditions } from "./conditions.js";
import { ExactTerms } from "./exact-terms.js";
import { Exits } from "./exits.js";
import { waysOf } from "./refusals.js";
import type { FunctionRow, Mention, Plan, Refusal, Step, Whereabouts } from "./row.js";
import type { LoneRun } from "./run-alone.js";
import { onlyRefuses, type Syntax } from "./syntax.js";

/** What the functions on the stack say of a place. */
interface Context extends Omit<Whereabouts, "site"> {
  /** Its results are steps: no caller is being read that would use them. */
  readonly isOutermost: boolean;
  /** The answer with which it lets a caller go on. */
  readonly passes: boolean | undefined;
}

/** A function's row while it is read from its run. */
export class Draft implements FunctionRow {
  readonly paths: Formula[] = [];
  readonly steps: Step[] = [];
  readonly refusals: Refusal[] = [];
  readonly texts = new Map<string, Mention>();
  readonly lists = new Map<string, Mention>();
  readonly quantifiers = new Map<string, "all" | "any">();
  readonly functions: FunctionRow["functions"];
  readonly exact: ExactTerms;
  readonly conditions: FunctionConditions;
  readonly exits = new Exits();
  private readonly contexts = new Map<Stack | undefined, Context>();
  readonly selectors = new Set<FunctionExpr>();
  readonly builtOn: ReadonlySet<Query>;
  lastCall: Call | undefined;

  constructor(
    readonly lone: LoneRun,
    readonly syntax: Syntax,
    readonly plan: Plan,
  ) {
    this.functions = lone.run.functions;
    this.exact = new ExactTerms(lone, plan);
    this.conditions = new FunctionConditions(lone, this.exact, plan, syntax);
    const queries = lone.run.events.flatMap((event) => (event.kind === "call" ? queriesMadeBy(event) : []));
    this.builtOn = new Set(queries.flatMap(({ after }) => after));
  }

  contextOf(stack: Stack | undefined): Context {
    let context = this.contexts.get(stack);
    if (context) return context;
    const { form, site } = stack?.function ?? this.lone.target;
    const name = this.plan.oldNames.get(form) ?? form.name;
    const outer = stack && form !== this.lone.target.form ? this.contextOf(stack.parent) : undefined;
    if (!outer || !stack)
      context = {
        calls: [],
        within: [form.name],
        handlers: [],
        inherited: false,
        isOutermost: true,
        passes: passingAnswer(name),
      };
    else {
      const isGuard =
        namesPredicate(form.name) || onlyRefuses(form) || isListed(form.name, this.plan.guarded.functions);
      const worksAlone = form.name !== "" && !isGuard && !this.plan.isUnpaired({ file: site.file, form });
      context = {
        calls: form.name ? [...outer.calls, stack.site] : outer.calls,
        within: form.name ? [...outer.within, form.name] : outer.within,
        handlers: this.lone.handlers.has(form) ? [...outer.handlers, form] : outer.handlers,
        inherited: outer.inherited || worksAlone,
        isOutermost: this.lone.handlers.has(form),
        passes: this.selectors.has(form) || passingAnswer(form.name),
      };
    }
    this.contexts.set(stack, context);
    return context;
  }

  private whereaboutsOf({ site, stack }: Pick<EventBase, "site" | "stack">): Whereabouts {
    const { calls, within, handlers, inherited } = this.contextOf(stack);
    return { site, calls, within, handlers, inherited };
  }

  add(at: EventBase, when: Formula, details: Omit<Step, keyof Whereabouts | "when">): void {
    if (when === false) return;
    const step = { ...this.whereaboutsOf(at), ...details, when };
    this.steps.push(step);
    if (step.weight !== "acts") return;
    this.exact.actions++;
    for (const [field, term] of step.inherited ? [] : step.fields) {
      const choice = this.exact.choices.get(term);
      const isEmpty = choice && field !== "receiver" ? this.conditions.whenEmpty(choice) : false;
      if (typeof isEmpty === "object")
        this.refuse(at, when, isEmpty, { manner: "skips", tested: [], said: [], empties: { step, field } });
    }
  }

  /** Notes one refusal for each separate way in which `refuses` can hold. */
  refuse(
    at: Pick<EventBase, "site" | "stack">,
    path: Formula,
    refuses: Formula,
    details: Pick<Refusal, "manner" | "tested" | "said" | "exit" | "query" | "empties">,
  ): void {
    const ways = waysOf(refuses);
    const tested = ways.length === 1 ? details.tested : [];
    for (const way of ways) this.refusals.push({ ...this.whereaboutsOf(at), ...details, tested, path, refuses: way });
  }

  filtered(when: Formula, values: readonly Value[]): Formula {
    return and(when, ...values.map((value) => this.conditions.filterOf(value)));
  }
}
