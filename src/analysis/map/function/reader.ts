import type { FunctionExpr } from "../../../languages/form.js";
import {
  namesAction,
  namesCheck,
  namesLog,
  namesPredicate,
  namesQuestion,
  passingAnswer,
} from "../../names/defences.js";
import { isListed } from "../../words.js";
import type { Platform } from "../../flow/model.js";
import { stringOf } from "../../flow/resolve.js";
import type { Call, Event, EventBase, Stack, Store } from "../../flow/run.js";
import type { Value } from "../../flow/values.js";
import { queriesMadeBy } from "../../models/stores/queries.js";
import { comparisonsIn, queryOn, type Operand, type Query } from "../../models/stores/query.js";
import { conditionIn, statementsRunBy } from "../../models/stores/statements.js";
import { comparisonBy, converts } from "../../models/values.js";
import type { Program } from "../../program.js";
import { contains, textOf, type Site } from "../../source-file.js";
import { TooComplex } from "../diagram.js";
import { and, not, or, type Formula } from "../formula.js";
import { ownTerm } from "../terms.js";
import { FunctionConditions } from "./conditions.js";
import { ExactTerms, made } from "./exact-terms.js";
import { Exits } from "./exits.js";
import { isGrant, isRejection, refusalsAt, waysOf, type Logged } from "./refusals.js";
import type { Definition, Exact, FunctionRow, Mention, Plan, Refusal, Step, Use, Whereabouts } from "./row.js";
import { runAlone, type LoneRun, type Note } from "./run-alone.js";
import { alternativesOf, byOf, isCall, literalOf, namesOf, outcomesIn, partsOf, textIn, tipOf } from "./spelling.js";
import { onlyRefuses, Syntax } from "./syntax.js";
import { listFacts } from "../../flow/facts.js";

/** The name under which a query keeps its full-text expression among its columns. */
export const SEARCHED = "full-text expression";
const SELECTS = /^(?:filter|find|findLast)$/;
const QUANTIFIES: Readonly<Record<string, boolean | undefined>> = { every: true, all: true, some: false, any: false };
const CONDITION = /^\s*\(?[\w."]+\s+(?:[<>]=?|!?=|IS|IN)\s[^;]*\s(?:AND|OR)\s/;

/** What the functions on the stack say of a place. */
interface Context extends Omit<Whereabouts, "site"> {
  /** Its results are steps: no caller is being read that would use them. */
  readonly isOutermost: boolean;
  /** The answer with which it lets a caller go on. */
  readonly passes: boolean | undefined;
}

/** Reads a function's row from its run. */
class RowBuilder implements FunctionRow {
  readonly paths: Formula[] = [];
  readonly steps: Step[] = [];
  readonly refusals: Refusal[] = [];
  readonly texts = new Map<string, Mention>();
  readonly lists = new Map<string, Mention>();
  readonly quantifiers = new Map<string, "all" | "any">();
  readonly functions: FunctionRow["functions"];
  private readonly exact: ExactTerms;
  private readonly conditions: FunctionConditions;
  private readonly exits = new Exits();
  private readonly contexts = new Map<Stack | undefined, Context>();
  private readonly selectors = new Set<FunctionExpr>();
  private readonly builtOn: ReadonlySet<Query>;
  private readonly logged: Logged[] = [];
  private lastCall: Call | undefined;

  constructor(
    private readonly lone: LoneRun,
    private readonly syntax: Syntax,
    private readonly plan: Plan,
  ) {
    this.functions = lone.run.functions;
    this.exact = new ExactTerms(lone, plan);
    this.conditions = new FunctionConditions(lone, this.exact, plan, syntax);
    const queries = lone.run.events.flatMap((event) => (event.kind === "call" ? queriesMadeBy(event) : []));
    this.builtOn = new Set(queries.flatMap(({ after }) => after));
  }

  read(): this {
    for (const entry of this.lone.log) {
      const from = this.steps.length;
      const when = this.exits.at(entry, this.conditions.pathTo(entry.facts));
      if (when !== this.paths.at(-1)) this.paths.push(when);
      const exit = this.readEntry(entry, when);
      this.logged.push({ entry, when, exit, steps: this.steps.slice(from) });
    }
    this.logged.forEach(({ entry, when }) => {
      if (entry.kind !== "branch") return;
      const { test, site, arms } = entry;
      const holds = test ? this.conditions.outcomeOf(test, true, site) : this.conditions.failureAt(site);
      const tested = test ? namesOf(this.exact.of(test)) : this.syntax.triedBy(site);
      if (test && this.syntax.mannerOfTest(site)) return;
      const judge = { passes: this.contextOf(entry.stack).passes, names: this.plan.names };
      for (const { taken, ...refusal } of refusalsAt(arms, this.logged, judge, test ? undefined : tested))
        this.refuse(entry, when, taken ? holds : not(holds), { ...refusal, tested });
    });
    return this;
  }

  /** Gives what it leaves with, if it is an exit. */
  private readEntry(entry: Event | Note, when: Formula): Logged["exit"] {
    const { exact, conditions } = this;
    switch (entry.kind) {
      case "call":
        return void this.readCall(entry, when);
      case "store":
        return void this.readStore(entry, when);
      case "bind":
        return void this.readBinding(entry, when);
      case "texts":
      case "lists": {
        const { text, kind } = entry;
        const { site = entry.site, when: earlier = false } = this[kind].get(text) ?? {};
        return void this[kind].set(text, { text, site, when: or(earlier, when) });
      }
      case "unread":
        this.add(entry, when, { kind: "call", name: textOf(entry.site), fields: new Map(), weight: "acts" });
        return { how: "return", value: ownTerm("") };
      case "branch":
        if (!entry.test) return undefined;
        this.add(entry, when, {
          kind: "test",
          name: "",
          fields: new Map([["test", exact.of(entry.test)]]),
          weight: "none",
        });
        return undefined;
      case "test": {
        const manner = this.syntax.mannerOfTest(entry.site);
        const holds = conditions.outcomeOf(entry.value, true, entry.site);
        if (manner) this.refuse(entry, when, not(holds), { manner, tested: [], said: [] });
        return undefined;
      }
      case "throw":
        if (entry.loop ?? entry.protection ?? isInHandler(entry))
          this.exits.leave(entry, when, this.syntax.catches(entry, tipOf(exact.of(entry.value))) ? "caught" : "throw");
        return { how: "throw", value: exact.of(entry.value) };
      case "exit": {
        // `return false, "reason"` and its kin: the first value is the answer.
        const [first] =
          entry.value.kind === "tuple" || entry.value.kind === "object" ? partsOf(exact.of(entry.value)) : [];
        const value =
          byOf(exact.of(entry.value)) === "list" && typeof literalOf(first) === "boolean" ? first : undefined;
        if (entry.how === "return") this.readResult(entry, entry.value, value, when);
        if (entry.loop ?? isInHandler(entry)) this.exits.leave(entry, when, entry.how);
        return { how: entry.how, value: value ?? exact.of(entry.value) };
      }
    }
  }

  private contextOf(stack: Stack | undefined): Context {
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

  private add(at: EventBase, when: Formula, details: Omit<Step, keyof Whereabouts | "when">): void {
    if (when === false) return;
    if (details.weight === "acts") this.exact.actions++;
    this.steps.push({ ...this.whereaboutsOf(at), ...details, when });
  }

  /** Notes one refusal for each separate way in which `refuses` can hold. */
  private refuse(
    at: Pick<EventBase, "site" | "stack">,
    path: Formula,
    refuses: Formula,
    details: Pick<Refusal, "manner" | "tested" | "said" | "exit" | "query">,
  ): void {
    const ways = waysOf(refuses);
    const tested = ways.length === 1 ? details.tested : [];
    for (const way of ways) this.refusals.push({ ...this.whereaboutsOf(at), ...details, tested, path, refuses: way });
  }

  private filtered(when: Formula, values: readonly Value[]): Formula {
    return and(when, ...values.map((value) => this.conditions.filterOf(value)));
  }

  private readBinding(note: Note & { kind: "bind" }, when: Formula): void {
    const { variable, value, isOuter } = note;
    const term = this.exact.of(value);
    const name = value.kind === "function" ? tipOf(term) : (this.plan.oldNames.get(variable) ?? variable.name);
    if (isOuter) {
      const fields = new Map([
        ["receiver", ownTerm(name)],
        [name, term],
      ]);
      this.add(note, when, { kind: "store", name, fields, weight: "acts" });
      return;
    }
    const members = value.kind === "object" && value.class ? [...(term.fields ?? [])] : [];
    const bound =
      members.length > 0 ? members.map(([key, held]) => [`${name}.${key}`, held] as const) : [[name, term] as const];
    for (const [key, held] of name ? bound : []) {
      const site = members.length > 0 ? (held.site ?? note.site) : note.site;
      this.add({ ...note, site }, when, {
        kind: "bind",
        name: key,
        fields: new Map([[key, held]]),
        weight: "none",
        uses: value.kind === "function" || members.length > 0 ? [] : usesWrittenIn(held, site),
      });
    }
  }

  private readStore(store: Store, when: Formula): void {
    const { object, key, value, site } = store;
    // A variable's own note says more, and so does the call that a library's model made this for.
    if ((object.kind === "object" && object.label === "") || site === this.lastCall?.site) return;
    const [owner, term] = [this.exact.of(object), this.exact.of(value)];
    const name = stringOf(key) ?? tipOf(owner);
    const place = { ...made("at", [owner, this.exact.of(key)]), site };
    const isDefinition = value.kind === "function" && value.form.name !== "" && contains(site, value.site);
    const fields = new Map([...(isDefinition ? [] : [["receiver", place] as const]), [name, term]]);
    this.add(store, this.filtered(when, [object, value]), {
      kind: isDefinition ? "bind" : "store",
      name,
      fields,
      weight: isDefinition ? "none" : "acts",
      uses: isDefinition ? [] : usesWrittenIn(term, site),
    });
  }

  /** Arguments by position or name, with those of an options record under their own names. */
  private fieldsOf({ receiver, args, named, moreNamed }: Call): Map<string, Exact> {
    const fields = new Map(receiver ? [["receiver", this.exact.of(receiver)]] : []);
    args.forEach((arg, index) => {
      const term = this.exact.of(arg);
      const isOptions = arg.kind === "object" && arg.run === this.lone.run && term.fields;
      for (const [name, value] of isOptions || [[String(index), term] as const]) fields.set(name, value);
    });
    for (const [name, value] of named ?? []) fields.set(name, this.exact.of(value));
    // Keyword arguments that are passed where the library knows them are as good as passed.
    const more = moreNamed && this.exact.of(moreNamed);
    const known = more && alternativesOf(more).find((one) => one.fields)?.fields;
    for (const [name, value] of known ?? (more ? [[`...${tipOf(more)}`, more] as const] : [])) fields.set(name, value);
    return fields;
  }

  private readCall(call: Call, path: Formula): void {
    const { exact, conditions, syntax } = this;
    const { result, site, args, receiver, targets } = call;
    const [target] = targets;
    const [callback] = args;
    this.lastCall = call;
    if (SELECTS.test(call.method) && callback?.kind === "function") this.selectors.add(callback.form);
    if (target?.kind === "function" && !target.form.name) return;
    const name = exact.methodOf(call);
    // Its term tells a second check from the first, so it is made in order.
    if (result?.kind === "result" && result.call === call) exact.of(result);
    const ofAll = QUANTIFIES[name];
    for (const { atom, holds } of ofAll !== undefined && result
      ? outcomesIn(conditions.outcomeOf(result, true, site))
      : [])
      this.quantifiers.set(atom.key, holds === ofAll ? "all" : "any");

    const when = this.filtered(path, [...args, ...(receiver ? [receiver] : [])]);
    const known = queriesMadeBy(call);
    const queries = known.length > 0 || namesLog(name) ? known : statementsRunBy(call, true);
    for (const query of queries) if (!this.builtOn.has(query)) this.readQuery(call, query, when);
    const passes = conditions.passes(call);
    const isDropped = syntax.isDropped(site);
    const isUnpaired =
      target?.kind === "function" && this.plan.isUnpaired({ file: target.site.file, form: target.form });
    const isInert =
      queries.length > 0 ||
      passes !== true ||
      isUnpaired ||
      call.style === "new" ||
      namesLog(`${tipOf(receiver && exact.of(receiver))} ${name}`);
    const isModelled = targets.length === 0 && !(result?.kind === "result" && result.call === call);
    const weight =
      isInert || namesCheck(name) || (isModelled && !isDropped)
        ? "none"
        : namesAction(name)
          ? "acts"
          : isDropped
            ? "minor"
            : "none";
    const mayBeAsync = target?.kind !== "function" || target.form.async === true;
    const waiting = syntax.isAwaited(site) ? "awaited" : !mayBeAsync ? undefined : isDropped ? "abandoned" : "promised";
    const fields = this.fieldsOf(call);
    const uses = [
      ...exact.usesBy(call),
      ...[...fields].flatMap(([key, term]) => (key === "receiver" ? [] : usesWrittenIn(term, site))),
    ];
    const isOnList = name === "filter" && byOf(fields.get("receiver")) === "list";
    if (weight !== "none" || uses.length > 0 || isOnList || !(isModelled || converts(call)))
      this.add(call, when, { kind: "call", name, fields, weight, waiting, uses, scope: syntax.scopeOf(site) });
    if (passes === true || !result) return;
    this.refuse(call, path, not(passes), { manner: "rejects", tested: namesOf(exact.of(result)), said: [] });
    this.exits.leave(call, and(path, not(passes)), syntax.catches(call, "") ? "caught" : "throw");
  }

  private readQuery(at: EventBase, query: Query, when: Formula): void {
    const { verb, table, values, site = at.site } = query;
    const termOf = (operand: Operand): Exact => {
      if (operand.kind === "column") return ownTerm(operand.name);
      return operand.kind === "computed" ? made(operand.by, operand.parts.map(termOf)) : this.exact.of(operand);
    };
    const fields = new Map([...values].map(([column, value]) => [column.toLowerCase(), termOf(value)]));
    const search = comparisonsIn(query.where).find(({ operator }) => operator === "matches");
    if (search) fields.set(SEARCHED, termOf(search.right));
    const where = this.conditions.whereOf(query);
    this.refuse({ site, stack: at.stack }, when, not(where), { manner: "query", tested: [], said: [table], query });
    const weight = verb === "read" ? "none" : "acts";
    this.add(at, and(when, where), { kind: "query", name: `${verb} ${table.toLowerCase()}`, fields, weight });
  }

  /** SQL that a function returns is taken to be run. */
  private readReturnedSql(exit: EventBase, value: Value, when: Formula): void {
    const fields =
      value.kind === "object" ? [...(value.cells?.values() ?? [])].map(({ writes }) => writes?.[0]?.value) : [];
    for (const text of [value, ...fields]) {
      if (!text || text.kind === "object") continue;
      const call = { ...exit, kind: "call", name: "", method: "", args: [text], targets: [] } as unknown as Call;
      const isRun = text.kind === "result" && queriesMadeBy(text.call).length > 0;
      for (const query of isRun ? [] : statementsRunBy(call, true)) this.readQuery(exit, query, when);
      const template = text.kind === "result" && text.call.style === "tag" ? text.call.args : [text];
      const words = template.map((part) => textIn(this.exact.of(part)) ?? "?").join("");
      const where = CONDITION.test(words) ? conditionIn(call, [text]) : undefined;
      if (where) this.readQuery(exit, { ...queryOn("", text.site), where }, when);
    }
  }

  /** A condition that is returned is a branch between the two answers. */
  private readResult(exit: EventBase, value: Value, answer: Exact | undefined, when: Formula): void {
    const { isOutermost, passes, within } = this.contextOf(exit.stack);
    const term = answer ?? this.exact.of(value);
    const form = exit.stack?.function.form;
    const isSelector = form !== undefined && this.selectors.has(form);
    const note = (name: string, weight: Step["weight"], condition: Formula, result: Exact): void =>
      this.add(exit, this.filtered(and(when, condition), [value]), {
        kind: "return",
        name,
        fields: new Map([["result", result]]),
        weight,
        uses: usesWrittenIn(result, exit.site),
      });
    const isAnswer = passes !== undefined && term.kind !== "constant" && byOf(term) !== "record";
    const asks =
      isAnswer && (isSelector || namesQuestion(within.at(-1) ?? "") || (isCall(term) && namesPredicate(tipOf(term))));
    if (asks || (!answer && isCondition(value))) {
      const passing = this.conditions.outcomeOf(value, passes !== false, exit.site);
      const manner = isSelector ? "filters" : passes === undefined ? "skips" : "rejects";
      if (isOutermost || isSelector) this.refuse(exit, when, not(passing), { manner, tested: namesOf(term), said: [] });
      if (isOutermost) note(String(passes ?? true), passes === undefined ? "ends" : "grants", passing, term);
      return;
    }
    const options =
      !answer && value.kind === "choice" && byOf(term) === "either" && value.options.length <= 8 ? value.options : [];
    const results = options.map(
      (option) => [this.conditions.pathTo(option.facts), this.exact.of(option.value)] as const,
    );
    const judge = { passes, names: this.plan.names };
    const granting = or(
      ...results.flatMap(([condition, result]) =>
        isGrant(result, { ...judge, passes: undefined }) ? [condition] : [],
      ),
    );
    if (granting !== false)
      this.refuse(exit, when, not(granting), { manner: "rejects", tested: [], said: namesOf(term) });
    if (!isOutermost) return;
    this.readReturnedSql(exit, value, when);
    for (const [condition, result] of results.length > 0 ? results : [[true, term] as const]) {
      const grants = isGrant(result, judge);
      const literal = literalOf(byOf(result) === "list" ? partsOf(result)[0] : result);
      const name =
        result.kind === "constant"
          ? String(literal ?? "nothing")
          : grants
            ? tipOf(result)
            : literal
              ? String(literal)
              : "a result";
      note(name, grants ? "grants" : isRejection(result, judge) ? "none" : "ends", condition, result);
    }
  }
}

const isInHandler = ({ facts }: EventBase): boolean => listFacts(facts).some(({ name }) => name === "caught");

function isCondition(value: Value): boolean {
  if (value.kind === "choice") return value.options.some((option) => isCondition(option.value));
  if (value.kind === "result") return comparisonBy(value.call) !== undefined;
  return value.kind === "operation" && /^(?:not|in|[<>]=?|[!=]=)$/.test(value.operator);
}

/** The safeguards that are spelled in a value itself, as a flag or in a text. */
function usesWrittenIn(term: Exact, step: Site, depth = 3): Use[] {
  if (isCall(term)) return [];
  const inner =
    depth > 0 && byOf(term) !== "at" ? partsOf(term).flatMap((part) => usesWrittenIn(part, step, depth - 1)) : [];
  const own = (term.uses ?? []).filter(({ safeguard }) => safeguard.written !== "call");
  // A function or a library is used where it is named, not where it is defined.
  return [...own.map((use) => (term.kind === "own" ? { ...use, site: step } : use)), ...inner];
}

/** Throws `TooComplex` where the function cannot be followed to its end. */
export function rowOf(program: Program, platform: Platform, definition: Definition, plan: Plan): FunctionRow {
  const lone = runAlone(program, platform, definition, plan);
  if (!lone.run.complete) throw new TooComplex();
  const { paths, steps, refusals, texts, lists, functions, quantifiers } = new RowBuilder(
    lone,
    program.once(Syntax.of),
    plan,
  ).read();
  return { paths, steps, refusals, texts, lists, functions, quantifiers };
}
