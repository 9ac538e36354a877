import { assume } from "../../flow/branching.js";
import { callLater, callValue } from "../../flow/call.js";
import { elementOf, keyOf, nthOf } from "../../flow/collections.js";
import { operate, resultOf } from "../../flow/derive.js";
import { listOf, memberOf, read, write } from "../../flow/heap.js";
import type { Machine } from "../../flow/machine.js";
import type { CallModel, Model } from "../../flow/model.js";
import { queuedIn } from "../../flow/picks.js";
import { constantOf, fieldOf } from "../../flow/resolve.js";
import { ANY_ELEMENT, choice, constant, external, NIL, tuple, widthOf, type Value } from "../../flow/values.js";
import type { Site } from "../../source-file.js";
import { answer, callBack, firstArgument, halt, only, rows } from "../call-rows.js";
import { joinText } from "./collections.js";
import { ANY_DESCENDANT, fileModules, requireModule } from "./luau-require.js";

const GLOBAL = [""];
const MIN_PROTECTED_RESULTS = 2;

/** Gives success and then the results, as `pcall` does. What `action` proved counts only where its success is tested. */
export function attempt(machine: Machine, site: Site, action: () => Value): Value {
  const { now } = machine;
  const before = now.facts;
  const returned = machine.within({ protection: site }, action);
  const values = Array.from({ length: Math.max(widthOf(returned), MIN_PROTECTED_RESULTS) }, (_, index) =>
    nthOf(machine, returned, index, site),
  );
  const succeeded = now.live ? now.facts : undefined;
  const error = external("<error>", site);
  Object.assign(now, { facts: before, live: true });
  machine.prove({ name: "caught", subject: error, site });
  const failed = now.facts;
  now.facts = before;
  const either = (good: Value, bad: Value): Value =>
    choice([...(succeeded ? [{ value: good, facts: succeeded }] : []), { value: bad, facts: failed }], site);
  return tuple([
    either(constant(true), constant(false)),
    ...values.map((value, index) => either(value, index === 0 ? error : NIL)),
  ]);
}

const protectedCall: CallModel = (call, machine) => {
  const args = call.args.slice(call.method === "xpcall" ? 2 : 1);
  const [callee = NIL] = call.args;
  // `pcall(store.GetAsync, store, key)` is a method call spelled out.
  const receiver = callee.kind === "member" && callee.object === args[0] ? args.shift() : undefined;
  return attempt(machine, call.site, () =>
    callValue(machine, callee, { args }, call.site, { receiver, style: receiver && "method" }),
  );
};

function spawn(callbackAt: number): CallModel {
  return (call, machine) => {
    const args = call.args.slice(callbackAt + 1);
    callLater(machine, call.args[callbackAt] ?? NIL, call.site, args.length > 0 ? { args } : undefined);
    return resultOf(machine, call);
  };
}

const setMetatable: CallModel = ({ args: [table, metatable] }) => {
  if (table?.kind !== "object" || !metatable) return table;
  table.open = true;
  const index = fieldOf(metatable, "__index");
  for (const base of [index?.kind === "function" ? undefined : index, metatable]) {
    if (base?.kind === "object" && base !== table && !table.bases.includes(base)) table.bases.push(base);
  }
  return table;
};

const select: CallModel = (call, machine) => {
  const from = constantOf(call.args[0]);
  if (from === "#") return resultOf(machine, call);
  return typeof from === "number"
    ? tuple(call.args.slice(from))
    : choice(
        call.args.slice(1).map((value) => ({ value })),
        call.site,
      );
};

const insert: CallModel = ({ args, site }, machine) => {
  if (args[0]) write(machine, args[0], ANY_ELEMENT, args.at(-1) ?? NIL, site);
  return NIL;
};

const child: CallModel = ({ receiver, args: [name], site }, machine) =>
  receiver && name && read(machine, receiver, name, site);

const typeOf: CallModel = ({ args: [value = NIL], site }, machine) => operate(machine, "typeof", [value], site);

const onTable = (model: CallModel): CallModel => only(["table"], model);

/** Luau's standard library, and the part of Roblox's that links scripts. roblox-ts has the same globals. */
export const luauModel: Model = {
  platform: "roblox",
  calls: {
    require: only(GLOBAL, (call, machine) => requireModule(machine, call)),
    ...rows("pairs ipairs", only(GLOBAL, firstArgument)),
    next: only(GLOBAL, ({ args: [table = NIL], site }, machine) =>
      tuple(
        [keyOf(machine, table, site), elementOf(machine, table, site)].map((value) =>
          choice([{ value }, { value: NIL }]),
        ),
      ),
    ),

    $tuple: (call) => tuple(call.args),
    ...rows("type typeof typeOf", only(GLOBAL, typeOf)),
    typeIs: (call, machine) => operate(machine, "==", [typeOf(call, machine) ?? NIL, call.args[1] ?? NIL], call.site),
    ...rows("pcall xpcall ypcall", only(GLOBAL, protectedCall)),
    error: only(GLOBAL, halt),
    assert: only(GLOBAL, (call, machine) => {
      assume(machine, call.args[0] ?? NIL, true, call.site);
      return call.args[0];
    }),
    setmetatable: setMetatable,
    rawget: ({ args: [table, key], site }, machine) => table && key && read(machine, table, key, site),
    rawset: ({ args: [table, key, value], site }, machine) =>
      table && key && (write(machine, table, key, value ?? NIL, site), table),
    select: only(GLOBAL, select),

    ...rows("spawn defer resume", only(["", "task", "coroutine"], spawn(0))),
    delay: only(["", "task"], spawn(1)),
    create: only(["coroutine"], firstArgument),
    insert: onTable(insert),
    remove: onTable(({ args: [list = NIL, index = ANY_ELEMENT], site }, machine) => {
      const removed = queuedIn(machine, list) ?? memberOf(machine, list, index, site);
      write(machine, list, index === ANY_ELEMENT ? external("?index") : index, NIL, site);
      return removed;
    }),
    find: (call, machine) => {
      const [list, needle] = call.args;
      return call.name === "table.find" && list && needle
        ? operate(machine, "in", [needle, list], call.site)
        : undefined;
    },
    concat: onTable((call, machine) => joinText(machine, call.args[0] ?? NIL, call)),
    pack: onTable((call, machine) => listOf(machine, call.args, call.site)),
    sort: onTable((call, machine) => {
      const element = elementOf(machine, call.args[0] ?? NIL, call.site);
      return callBack(machine, call, call.args[1], [element, element]);
    }),
    len: (call, machine) => operate(machine, "length", [call.args[0] ?? call.receiver ?? NIL], call.site),
    ...rows("IsA IsDescendantOf IsAncestorOf", answer),
    ...rows("GetService WaitForChild FindFirstChild", child),
    ...rows(
      "GetChildren GetDescendants",
      ({ receiver, method, site }, machine) =>
        receiver &&
        listOf(
          machine,
          [memberOf(machine, receiver, method === "GetChildren" ? ANY_ELEMENT : ANY_DESCENDANT, site)],
          site,
          true,
        ),
    ),
  },
  onStore: fileModules,
  beforeOwnCall(call, machine) {
    const { callee } = call;
    if (callee.kind !== "result" || callee.call.name !== "coroutine.wrap") return undefined;
    callLater(machine, callee, call.site, call);
    return resultOf(machine, call);
  },
};
