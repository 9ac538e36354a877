import type { CallExpr } from "../../languages/form.js";
import { walk } from "../../languages/walk.js";
import { siteOf, type Site } from "../source-file.js";
import { builtin, defaultOf, type Invocation } from "./builtins.js";
import { truthOf, verdict } from "./conditions.js";
import { importedPath, requiredPath, writtenName, type Definition } from "./definitions.js";
import { and, atom, literalsOf, not, or, type Formula } from "./formula.js";
import { evaluate, mapped, readEntries } from "./read-expressions.js";
import { noteAppend } from "./read-lists.js";
import { readMember } from "./read-names.js";
import { noteBuiltQuery, noteSql } from "./read-queries.js";
import { noteBinding, readBody } from "./read-statements.js";
import type { Frame, Reading } from "./reading.js";
import { isAction, isCheck, isLog, isPredicate, onlyRefuses, passingAnswer } from "./roles.js";
import { choice, combine, concatenation, constant, itemOf, record, term, type Term } from "./terms.js";
import { isListed } from "./vocabulary.js";

const MAX_CALL_DEPTH = 4;
const ITERATORS = new Set(["some", "every", "filter", "find", "map", "flatMap", "forEach"]);
const READS = /^_?(?:read|[fl]?stat(?:Sync)?$)/;
const AWAITS_IF_NEEDED = /^(?:ensure_async|maybe_await|maybe_future)$/;
const ENDS_PROCESS = /^(?:process\.exit|sys\.exit|os\._exit|abort)$/;

interface Context {
  /** Its result is dropped. */
  readonly statement?: boolean;
  readonly awaited?: boolean;
}

/** Reads a helper in place of the call to it. What it throws goes on to the caller unless it is `detached`. */
function enter(
  reading: Reading,
  helper: Definition,
  call: Pick<Invocation, "args" | "named" | "site">,
  changes: Partial<Frame>,
  detached = false,
): Term {
  const { frame, plan } = reading;
  const { file, form } = helper;
  const ownWork =
    form.name !== "" &&
    !plan.isUnpaired(helper) &&
    !isPredicate(form.name) &&
    !onlyRefuses(form) &&
    !isListed(form.name, plan.checks);
  const inner: Frame = {
    file,
    form,
    calls: form.name ? [...frame.calls, call.site] : frame.calls,
    within: form.name ? [...frame.within, form.name] : frame.within,
    inherited: frame.inherited || ownWork,
    outermost: false,
    passes: passingAnswer(form.name),
    ...changes,
  };
  reading.profile.helpers.add(form);
  const waiting = reading.callbacks.splice(0);
  const { exits } = reading.region(true, () => readBody(reading, call.args, call.named), inner);
  reading.callbacks.push(...waiting);
  const thrown = detached ? [] : exits.filter(({ how }) => how === "throw");
  reading.resume([], thrown, not(or(...thrown.map(({ when }) => when))), call.site);
  const returned = exits.filter(({ how }) => how === "return");
  return choice(
    returned.map(({ when, value }) => ({ when, term: value })),
    call.site,
  );
}

function mayEnter({ frame, plan }: Reading, helper: Definition | undefined): helper is Definition {
  if (!helper || frame.calls.length >= MAX_CALL_DEPTH) return false;
  return helper.form.name
    ? !frame.within.includes(helper.form.name) && plan.shouldEnter(helper)
    : helper.form !== frame.form && !plan.shouldSkip(siteOf(helper.file, helper.form), "callback");
}

/** Reads the callbacks that a statement made and handed to no call: returned, stored or listed. */
export function readLooseCallbacks(reading: Reading): void {
  for (const callback of reading.callbacks.splice(0)) {
    const site = siteOf(callback.file, callback.form);
    if (!reading.profile.helpers.has(callback.form) && mayEnter(reading, callback))
      enter(reading, callback, { args: [], named: new Map(), site }, { outermost: true }, true);
  }
}

/** A loop's body is read once, so `some` and `every` give one condition. This keeps what tells them apart. */
function noteQuantifier({ profile }: Reading, test: Formula, ofAll: boolean): void {
  for (const { atom, holds } of literalsOf(test)) profile.quantifiers.set(atom.key, holds === ofAll ? "all" : "any");
}

function iterate(reading: Reading, { method, receiver, args: [callback, more], site }: Invocation): Term | undefined {
  if (!receiver || !callback || (more && !callback.definition) || !ITERATORS.has(method)) return undefined;
  const item = itemIn(receiver, site);
  const selects = method === "filter" || method === "find";
  const answer = mayEnter(reading, callback.definition)
    ? enter(reading, callback.definition, { args: [item], named: new Map(), site }, selects ? { passes: true } : {})
    : combine("call", [callback, item], site, { tip: callback.tip });
  // A promise is true, whatever it comes to.
  const result = callback.definition?.form.async && !/map$/i.test(method) ? constant(true, site) : answer;
  if (method === "some" || method === "every") {
    noteQuantifier(reading, truthOf(result), method === "every");
    return verdict(truthOf(result), method, [result], site);
  }
  if (!selects) return mapped(result, true, site);
  const passes = truthOf(result);
  if (receiver.items)
    reading.outcome(
      {
        kind: "call",
        name: method,
        fields: new Map([
          ["receiver", receiver],
          ["0", callback],
        ]),
        weight: "none",
      },
      site,
    );
  if (!result.options) reading.guard(not(passes), result.site, { manner: "filters", tested: result.names, said: [] });
  return method === "find"
    ? { ...combine("find", [item, result], site), filtered: and(item.filtered, passes) }
    : mapped(item, passes, site);
}

export function itemIn(collection: Term, site: Site): Term {
  const [element] = collection.operator === "map" ? collection.parts : [];
  return element ? { ...element, filtered: collection.filtered } : itemOf(collection, site);
}

/** Arguments by position or name, with those of an options record under their own names. */
function fieldsOf({ receiver, args, named }: Invocation): Map<string, Term> {
  const fields = new Map(receiver ? [["receiver", receiver]] : []);
  args.forEach((arg, index) => {
    for (const [name, value] of arg.operator === "record" && arg.fields ? arg.fields : [[String(index), arg] as const])
      fields.set(name, value);
  });
  return new Map([...fields, ...named]);
}

/** A second read, or a second check after something was done, can give another answer: it gets a key of its own. */
function asNewCheck(reading: Reading, result: Term): Term {
  const earlier = reading.checked.get(result.key);
  const round = earlier ? earlier.round + Number(READS.test(result.tip) || earlier.actions < reading.actions) : 0;
  reading.checked.set(result.key, { actions: reading.actions, round });
  return { ...result, key: result.key + "'".repeat(round) };
}

function noteCheck(reading: Reading, result: Term, site: Site): void {
  const fails = atom("throws", [result], site);
  reading.guard(fails, site, { manner: "rejects", tested: result.names, said: [] });
  reading.resume(
    [],
    [{ how: "throw", when: fails, value: result, site, variables: reading.variables }],
    not(fails),
    site,
  );
}

function invocationOf(reading: Reading, expr: CallExpr): { call: Invocation; callee: Term } {
  const site = reading.site(expr);
  const written = expr.callee.kind === "member" && writtenName(expr.callee) ? expr.callee : undefined;
  const receiver = written && evaluate(reading, written.object);
  const callee =
    receiver && written ? readMember(reading, receiver, writtenName(written), site) : evaluate(reading, expr.callee);
  const { items, fields: named, spreads } = readEntries(reading, expr.args);
  const args =
    expr.style === "tag"
      ? [
          concatenation(
            items.map((item, index) => (index % 2 === 0 ? item : { ...item, text: undefined, value: undefined })),
            site,
          ),
        ]
      : [...items, ...spreads.filter(({ operator }) => operator === "map")];
  const method = (callee.definition && callee.tip) || writtenName(expr.callee) || callee.tip;
  return {
    callee,
    call: {
      name: written ? `${writtenName(written.object) || "_"}.${method}` : method,
      method,
      receiver,
      args,
      named,
      site,
    },
  };
}

function opaqueResult({ method, receiver, args, named, site }: Invocation, callee: Term): Term {
  const parts = [receiver ?? callee, ...args, ...(named.size > 0 ? [record(named, site)] : [])];
  const names = [method, ...parts.flatMap((part) => part.names.slice(0, 3))];
  return combine(`call ${method}`, parts, site, { operator: "call", tip: method, names });
}

/** The call in `call().catch(handler)`, if the handler at most logs the error. */
function silencedIn({ callee, args: [handler] }: CallExpr): CallExpr | undefined {
  if (callee.kind !== "member" || writtenName(callee) !== "catch" || callee.object.kind !== "call" || !handler)
    return undefined;
  let reacts =
    handler.value.kind !== "function" &&
    !isLog(writtenName(handler.value.kind === "member" ? handler.value.object : handler.value));
  walk(handler.value, (node) => {
    const logs = node.kind === "call" && node.callee.kind === "member" && isLog(writtenName(node.callee.object));
    reacts ||=
      (node.kind === "call" && !logs) || node.kind === "assign" || (node.kind === "exit" && node.how === "throw");
    return !logs;
  });
  return reacts ? undefined : callee.object;
}

export function readCall(reading: Reading, expr: CallExpr, { statement, awaited }: Context): Term {
  const wrapped = AWAITS_IF_NEEDED.test(writtenName(expr.callee)) ? expr.args[0]?.value : undefined;
  if (wrapped?.kind === "call") return readCall(reading, wrapped, { statement, awaited });
  const silenced = statement ? silencedIn(expr) : undefined;
  if (silenced) {
    // What it throws stays in the region.
    reading.region(true, () => readCall(reading, silenced, { statement, awaited }));
    return constant(null, reading.site(expr));
  }
  const { call, callee } = invocationOf(reading, expr);
  const { name, method, receiver, args, site } = call;
  const marked = (value: Term): Term =>
    reading.safeguarded(value, name, "call", site, reading.site(expr.scope ?? expr));
  if (name === "require" && site.file.language === "luau") {
    const required = args[0]?.parts.at(-1)?.text ?? args[0]?.text ?? args[0]?.tip ?? "";
    return term(required, site, [], {
      tip: required,
      names: [required],
      module: requiredPath(reading.program, required),
    });
  }
  const specifier = name === "import" || name === "require" ? args[0]?.text : undefined;
  const module = specifier && importedPath(reading.program, site.file, specifier);
  if (specifier && module) return term(specifier, site, [], { tip: specifier, names: [], module });
  if (ENDS_PROCESS.test(name)) reading.leave("throw", args[0] ?? constant(null, site), site);
  const query = callee.definition ? undefined : noteBuiltQuery(reading, call);
  const known = query && query !== receiver?.query ? undefined : (builtin(call) ?? iterate(reading, call));
  if (known && args[0]?.operator === "map" && (name === "all" || name === "any"))
    noteQuantifier(reading, truthOf(args[0].parts[0] ?? known), name === "all");
  if (known && known === defaultOf(call)) noteBinding(reading, args[0]?.text ?? "", known, site);
  if (known) return marked(known);

  const helper = expr.style === "decorator" ? undefined : (callee.definition ?? reading.plan.unpairedNamed(method));
  const entered = mayEnter(reading, helper) && (!READS.test(method) || reading.plan.isUnpaired(helper));
  const checks =
    (isCheck(method) || isListed(name, reading.plan.checks)) && expr.style !== "new" && expr.style !== "decorator";
  const sql = noteSql(reading, call);
  const queries = (sql ?? query) !== undefined || (entered && reading.plan.isUnpaired(helper));
  const inert = queries || checks || isLog(name) || expr.style === "new";
  const weight = inert ? "none" : isAction(method) ? "acts" : statement ? "minor" : "none";
  const mayBeAsync = !callee.definition || callee.definition.form.async === true;
  const waiting = awaited ? "awaited" : !mayBeAsync ? undefined : statement ? "abandoned" : "promised";
  reading.outcome({ kind: "call", name: method, fields: fieldsOf(call), weight, waiting }, site);
  noteAppend(reading, expr, call);

  let result: Term = { ...opaqueResult(call, callee), query: query ?? sql };
  if (entered) {
    const given = expr.style === "method" && receiver ? [receiver, ...args] : args;
    const value = enter(
      reading,
      helper,
      { ...call, args: given },
      {},
      helper.form.async === true && !awaited && statement,
    );
    return marked({
      ...value,
      names: value.value === undefined ? [...result.names, ...value.names] : value.names,
      tip: value.tip || method,
    });
  }
  for (const { definition } of [
    ...args.flatMap((arg) => [arg, ...(arg.fields?.values() ?? [])]),
    ...call.named.values(),
  ]) {
    if (expr.style !== "decorator" && mayEnter(reading, definition))
      enter(
        reading,
        definition,
        { args: [], named: new Map(), site },
        { outermost: true },
        !/transaction/i.test(method),
      );
  }
  if (isPredicate(method) || READS.test(method)) result = asNewCheck(reading, result);
  if (checks && (statement || !/^check/i.test(method))) noteCheck(reading, result, site);
  return marked(expr.style === "decorator" && args[0] ? { ...args[0], via: result.via } : result);
}
