import type { FunctionExpr } from "../../../languages/form.js";
import { walk } from "../../../languages/walk.js";
import { callValue } from "../../flow/call.js";
import { operate } from "../../flow/derive.js";
import { listOf, read } from "../../flow/heap.js";
import type { Machine } from "../../flow/machine.js";
import type { CallModel, Model } from "../../flow/model.js";
import { constantOf, contentsOf, stringOf } from "../../flow/resolve.js";
import { constant, external, isInput, NIL, tuple, type Value } from "../../flow/values.js";
import { memoized } from "../../memoized.js";
import type { Site } from "../../source-file.js";
import { only, rows } from "../call-rows.js";
import { concatenate, merge } from "./collections.js";

/** How a game reaches into its tables: by key paths, and through copies. */

const MAX_COUNTED = 8;

const piecesOf = (text: Value): Value[] =>
  text.kind === "operation" && text.operator === "concat" ? text.operands.flatMap(piecesOf) : [text];

/** The keys in `"pets." .. id`. Nothing unless the program wrote some of the text. */
export function segmentsOf(machine: Machine, text: Value, separator: string, site: Site): Value[] | undefined {
  const pieces = piecesOf(text);
  if (pieces.every((piece) => stringOf(piece) === undefined)) return undefined;
  const segments: Value[][] = [[]];
  for (const piece of pieces) {
    const parts = stringOf(piece)?.split(separator);
    if (!parts) segments.at(-1)?.push(piece);
    parts?.forEach((part, at) => {
      if (at > 0) segments.push([]);
      if (part) segments.at(-1)?.push(constant(part, site));
    });
  }
  return segments.map(([first = NIL, ...rest]) =>
    rest.length > 0 ? operate(machine, "concat", [first, ...rest], site) : first,
  );
}

const split: CallModel = ({ name, method, receiver, args, site }, machine) => {
  const [text, by] = name.startsWith("string.") || !receiver ? args : [receiver, ...args];
  const separator = method === "split" ? stringOf(by) : /^\(?\[\^%?(.)\]\+\)?$/.exec(stringOf(by) ?? "")?.[1];
  const segments = text && separator ? segmentsOf(machine, text, separator, site) : undefined;
  if (!segments || method === "split") return segments && listOf(machine, segments, site);
  // An iterator gives its first value to the loop's first variable.
  const matches = listOf(machine, [], site);
  matches.lasting = contentsOf(listOf(machine, segments, site)).map((write) => ({ ...write, key: write.value }));
  return matches;
};

const range: CallModel = ({ args: [from, to], site }, machine) => {
  const [first, last] = [constantOf(from), to?.site ? undefined : constantOf(to)];
  return typeof first === "number" && typeof last === "number" && last >= first - 1 && last < first + MAX_COUNTED
    ? listOf(
        machine,
        Array.from({ length: last - first + 1 }, (_, at) => constant(first + at)),
        site,
      )
    : listOf(machine, [external("?index", site)], site, true);
};

const unpack: CallModel = ({ args: [list = NIL, from], site }, machine) => {
  const skipped = Number(constantOf(from) ?? 1) - 1;
  if (list.kind === "object" && list.items.length > 0 && list.items.every(({ many }) => !many))
    return tuple(list.items.slice(skipped).map(({ value }) => value));
  return tuple([1, 2, 3, 4].map((index) => read(machine, list, constant(skipped + index), site)));
};

/** A copy of the game's state stands for that state. The map counts its changes from when it is written back. */
const clone: CallModel = (call, machine) => {
  const [source = NIL] = call.args;
  if (source.kind !== "object" || (source.run !== call.run && contentsOf(source).length === 0)) return source;
  return source.items.length > 0 ? concatenate(machine, [source], call) : merge(machine, [source], call);
};

export const copyOf = (machine: Machine, source: Value, site: Site): Value =>
  callValue(machine, external("table.clone"), { args: [source] }, site);

/** It calls itself in a loop, and gives back a table of its own. */
const copiesDeeply = memoized((form: FunctionExpr): boolean => {
  const last = form.body.at(-1);
  const given = last?.kind === "exit" ? last.values[0]?.value : undefined;
  if (form.params.length !== 1 || given?.kind !== "name" || given.variable === form.params[0]?.variable) return false;
  const name = form.name.split(/[.:]/).at(-1);
  let isCopied = false;
  walk(form, (node) => {
    const [target] = node.kind === "assign" ? node.targets : [];
    if (target?.kind === "member" && target.object.kind === "name" && target.object.variable === given.variable)
      walk(node, (inner) => {
        const callee = inner.kind === "call" ? inner.callee : undefined;
        const key = callee?.kind === "member" && callee.key.kind === "constant" ? callee.key.value : undefined;
        return !(isCopied ||= (callee?.kind === "name" ? callee.variable.name : key) === name);
      });
    return true;
  });
  return isCopied;
});

export const luauTablesModel: Model = {
  platform: "roblox",
  calls: {
    ...rows("split gmatch", split),
    ...rows("<range> $range", range),
    unpack: only(["", "table"], unpack),
    clone: only(["table"], clone),
    freeze: only(["table"], ({ args: [table] }) => table),
    ...rows("deepCopy DeepCopy copyDeep CopyDeep Copy copy", ({ args: [source], site }, machine) =>
      source && source.marks !== 0 && !isInput(source) ? copyOf(machine, source, site) : undefined,
    ),
  },
  beforeOwnCall({ targets: [target], args: [source], site }, machine) {
    const isCopy = target?.kind === "function" && source && source.kind !== "object" && copiesDeeply(target.form);
    return isCopy ? copyOf(machine, source, site) : undefined;
  },
};
