import { contentsAt } from "../../flow/flows.js";
import { candidatesOf, fieldOf, stringOf } from "../../flow/resolve.js";
import type { Call } from "../../flow/run.js";
import { isInput, type Value } from "../../flow/values.js";
import { keywordsOf } from "../stores/records.js";
import { ADDRESS, KEYWORDS, RECEIVER, type Row, type SinkKind, type Slot } from "./row.js";

/** Matches calls against rows. */

/** A keyword argument, or a field of an options object. */
export function optionOf({ args, named }: Call, name: string): Value | undefined {
  return named?.get(name) ?? args.map((arg) => (arg.kind === "object" ? fieldOf(arg, name) : undefined)).find(Boolean);
}

const MAX_NESTING = 6;

function nestedOption(value: Value, name: string, call: Call, depth = 0): Value | undefined {
  const writes =
    depth < MAX_NESTING
      ? candidatesOf(value).flatMap((held) => (held.kind === "object" ? contentsAt(held, call) : []))
      : [];
  const option = writes.findLast(({ key }) => stringOf(key) === name)?.value;
  // `$function` binds its `args`, and runs only its `body`.
  if (option) return option.kind === "object" ? (fieldOf(option, "body") ?? fieldOf(option, "accumulate")) : option;
  return writes.map((write) => nestedOption(write.value, name, call, depth + 1)).find(Boolean);
}

function valueIn(call: Call, slot: Slot): Value | undefined {
  if (slot === RECEIVER) return call.receiver;
  if (slot === KEYWORDS) return keywordsOf(call, call).spread.find(isInput);
  if (slot === ADDRESS)
    return valueIn(call, call.site.file.language === "python" && !call.name.startsWith("httplib2") ? 1 : 0);
  if (typeof slot === "string" && slot.startsWith("$"))
    return call.args
      .filter(isInput)
      .map((arg) => nestedOption(arg, slot, call))
      .find(Boolean);
  if (typeof slot === "string") return optionOf(call, slot);
  const value = call.args.at(slot);
  // An options object holds the dangerous value in one of its fields, if at all.
  return value?.kind === "object" && value.cells && value.items.length === 0 ? undefined : value;
}

/** What comes before the method in a call's name. An instance of the program's subclass goes by its parent's name. */
function ownersOf({ name, method, receiver }: Call): string[] {
  const owner = name.slice(0, Math.max(0, name.length - method.length - 1));
  if (name.startsWith("?")) return [owner || "?"];
  return receiver?.kind === "object" ? [owner, `${owner}()`] : [owner];
}

export interface Sink<Kind = SinkKind> {
  readonly kind: Kind;
  readonly call: Call;
  readonly value: Value;
}

/** Gives what some rows say of a call that leaves the program. */
export function catalogue<Kind>(all: readonly Row<Kind>[]): (call: Call) => Sink<Kind>[] {
  const byMethod = new Map<string, Row<Kind>[]>();
  for (const row of all)
    for (const method of row[2].split(" ")) byMethod.set(method, [...(byMethod.get(method) ?? []), row]);
  return (call) => {
    const rows = call.targets.length === 0 ? byMethod.get(call.method) : undefined;
    if (!rows) return [];
    const owners = ownersOf(call);
    return rows.flatMap(([kind, row, , ...slots]) => {
      const known = owners.some((owner) => ("when" in row ? row.owner.test(owner) && row.when(call) : row.test(owner)));
      const value = known ? slots.map((slot) => valueIn(call, slot)).find(Boolean) : undefined;
      return value ? [{ kind, call, value }] : [];
    });
  };
}
