import type { Call } from "../../flow/run.js";
import { queriesMadeBy } from "../../models/stores/queries.js";
import { statementsRunBy } from "../../models/stores/statements.js";
import { converts } from "../../models/values.js";
import { namesAction, namesCheck, namesLog } from "../../names/defences.js";
import { and, not, type Formula } from "../formula.js";
import type { Draft } from "./draft.js";
import { readQuery } from "./read-queries.js";
import { usesWrittenIn } from "./read-writes.js";
import type { Exact } from "./row.js";
import { alternativesOf, byOf, namesOf, outcomesIn, tipOf } from "./spelling.js";

const SELECTS = /^(?:filter|find|findLast)$/;
const QUANTIFIES: Readonly<Record<string, boolean | undefined>> = { every: true, all: true, some: false, any: false };

/** Arguments by position or name, with those of an options record under their own names. */
function fieldsOf(row: Draft, { receiver, args, named, moreNamed }: Call): Map<string, Exact> {
  const fields = new Map(receiver ? [["receiver", row.exact.of(receiver)]] : []);
  args.forEach((arg, index) => {
    const term = row.exact.of(arg);
    const isOptions = arg.kind === "object" && arg.run === row.lone.run && term.fields;
    for (const [name, value] of isOptions || [[String(index), term] as const]) fields.set(name, value);
  });
  for (const [name, value] of named ?? []) fields.set(name, row.exact.of(value));
  // Keyword arguments that are passed where the library knows them are as good as passed.
  const more = moreNamed && row.exact.of(moreNamed);
  const known = more && alternativesOf(more).find((one) => one.fields)?.fields;
  for (const [name, value] of known ?? (more ? [[`...${tipOf(more)}`, more] as const] : [])) fields.set(name, value);
  return fields;
}

export function readCall(row: Draft, call: Call, path: Formula): void {
  const { exact, conditions, syntax } = row;
  const { result, site, args, receiver, targets } = call;
  const [target] = targets;
  const [callback] = args;
  row.lastCall = call;
  if (SELECTS.test(call.method) && callback?.kind === "function") row.selectors.add(callback.form);
  if (target?.kind === "function" && !target.form.name) return;
  const name = exact.methodOf(call);
  // Its term tells a second check from the first, so it is made in order.
  if (result?.kind === "result" && result.call === call) exact.of(result);
  const ofAll = QUANTIFIES[name];
  for (const { atom, holds } of ofAll !== undefined && result
    ? outcomesIn(conditions.outcomeOf(result, true, site))
    : [])
    row.quantifiers.set(atom.key, holds === ofAll ? "all" : "any");

  const when = row.filtered(path, [...args, ...(receiver ? [receiver] : [])]);
  const known = queriesMadeBy(call);
  const queries = known.length > 0 || namesLog(name) ? known : statementsRunBy(call, true);
  for (const query of queries) if (!row.builtOn.has(query)) readQuery(row, call, query, when);
  const passes = conditions.passes(call);
  const isDropped = syntax.isDropped(site);
  const isUnpaired = target?.kind === "function" && row.plan.isUnpaired({ file: target.site.file, form: target.form });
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
  const fields = fieldsOf(row, call);
  const uses = [
    ...exact.usesBy(call),
    ...[...fields].flatMap(([key, term]) => (key === "receiver" ? [] : usesWrittenIn(term, site))),
  ];
  const isOnList = name === "filter" && byOf(fields.get("receiver")) === "list";
  if (weight !== "none" || uses.length > 0 || isOnList || !(isModelled || converts(call)))
    row.add(call, when, { kind: "call", name, fields, weight, waiting, uses, scope: syntax.scopeOf(site) });
  if (passes === true || !result) return;
  row.refuse(call, path, not(passes), { manner: "rejects", tested: namesOf(exact.of(result)), said: [] });
  row.exits.leave(call, and(path, not(passes)), syntax.catches(call, "") ? "caught" : "throw");
}
