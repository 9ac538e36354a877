import { languageOf } from "../../../languages/index.js";
import { callValue } from "../../flow/call.js";
import type { Frame, Machine } from "../../flow/machine.js";
import type { Model } from "../../flow/model.js";
import { functionsOf, stringOf } from "../../flow/resolve.js";
import type { FunctionValue, Value } from "../../flow/values.js";
import { REQUEST_PARAMETER } from "../../names.js";
import { outlineOf, someIn } from "../../outline.js";
import { rootsIn } from "../../roots.js";
import { originalOf } from "../decorators.js";
import { entriesOf, itemsOf, optionOf, resolved } from "../literals.js";
import { addLoneRoute, entriesOfTree } from "../routing/tree.js";
import { byPosition } from "./unknown-handlers.js";

/** Home-made tables of handlers: `{ "GET /items": list }`, `[{ method, path, handler }]`, `[("GET", "/items", list)]`. */

const KEY = /^(?:(GET|POST|PUT|PATCH|DELETE)[ :]+)?(\/\S*)$/;
const VERB = /^(?:GET|POST|PUT|PATCH|DELETE)$/i;

interface Row {
  readonly verb: string | undefined;
  readonly path: string;
  readonly handler: FunctionValue;
}

function rowsOf(table: Value, verb?: string): Row[] {
  const rowFor = (own: string | undefined, path: string | undefined, given: Value | undefined): Row[] =>
    (given && path ? functionsOf(given) : []).map((handler) => ({
      verb: own?.toUpperCase(),
      path: path ?? "",
      handler,
    }));
  const keyed = entriesOf(table).flatMap(([key, value]): Row[] => {
    const [, own = verb, path] = KEY.exec(key) ?? [];
    if (!path) return VERB.test(key) && !verb ? rowsOf(value, key) : [];
    const byVerb = entriesOf(value).flatMap(([name, one]) => (VERB.test(name) ? rowFor(name, path, one) : []));
    return [...byVerb, ...rowFor(own, path, optionOf(value, "handler") ?? value)];
  });
  const listed = (table.kind === "object" && table.items.length > 0 ? itemsOf(table) : []).flatMap((row) => {
    const cells = resolved(row).kind === "object" ? itemsOf(row) : [];
    const texts = cells.flatMap((cell) => stringOf(cell) ?? []);
    const path = texts.find((text) => /^\^?\//.test(text));
    const own = texts.find((text) => VERB.test(text));
    return rowFor(
      own,
      path ?? (own && "*"),
      optionOf(row, "handler") ?? cells.findLast((cell) => cell.kind === "function"),
    );
  });
  return [...keyed, ...listed];
}

function rowsIn(topLevels: readonly Frame[]): Row[] {
  const held = topLevels.flatMap(({ slots }) =>
    slots.flatMap((value) => (value?.kind === "object" && !value.class && !value.provide ? [value] : [])),
  );
  return [...new Set(held)].flatMap((table) => rowsOf(table));
}

/** A server that looks its handler up has run them all. Each is then run by itself through that server, so that it has a route of its own. */
function addRow(machine: Machine, { verb, path, handler }: Row): void {
  const original = originalOf(handler) ?? handler;
  const runs = machine.runs.filter(({ entry }) => entry !== undefined);
  const reaching = runs.filter(({ functions }) => functions.has(original.form));
  const dispatcher = reaching.find(
    ({ events, entry }) =>
      entry?.route?.endsWith("*") && events.some((event) => event.kind === "call" && event.targets.includes(handler)),
  )?.entry;
  const route = `${verb ?? "ALL"} ${path}`;
  if (dispatcher) {
    machine.addEntry({ ...dispatcher, route, variant: route, details: { chosen: handler } });
    return;
  }
  const takesRequest = REQUEST_PARAMETER.test(original.form.params[0]?.variable.name ?? "");
  if (reaching.length === 0 && (verb !== undefined || takesRequest))
    addLoneRoute(machine, {
      verb: verb ?? "ALL",
      path,
      site: original.site,
      handler,
      hand: byPosition,
      presumed: true,
    });
}

export const tablesModel: Model = {
  platform: "host",
  startsFrom: ({ keys, words }) =>
    someIn(keys, KEY) ||
    (/^(?:GET|POST)\b/m.test(words) && /^(?:[A-Z]+ |\^)?\/\w/m.test(words) && /^_?(?:routes|handlers)$/im.test(words)),
  beforeOwnCall(call, machine) {
    const chosen = call.run.entry?.details?.chosen as Value | undefined;
    return chosen && call.targets.length > 1 && call.targets.includes(chosen)
      ? callValue(machine, chosen, call, call.site, call)
      : undefined;
  },
  onEntriesRun(machine) {
    const [root = ""] = machine.roots;
    const roots = rootsIn(machine.program, machine.models);
    const serves = machine.runs.some(({ entry }) => entry?.route?.endsWith("*"));
    const isLeftToServer = (): boolean =>
      [...roots.dependentsOf([root], languageOf(root))]
        .slice(1)
        .some((path) =>
          /^(?:create(?:Secure)?Server|serve|do_[A-Z]+)$/m.test(outlineOf(machine.program, path)?.words ?? ""),
        );
    const rows = rowsIn(serves ? machine.topLevels : machine.topLevels.slice(0, 1));
    if (rows.length === 0 || (!serves && isLeftToServer())) return;
    for (const row of rows) addRow(machine, row);
    for (const entry of entriesOfTree(machine)) machine.addEntry(entry);
  },
};
