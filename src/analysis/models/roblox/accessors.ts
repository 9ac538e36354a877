import type { Settings } from "../../../settings/settings.js";
import { assume, branchOn } from "../../flow/branching.js";
import { operate } from "../../flow/derive.js";
import { define, read, write } from "../../flow/heap.js";
import type { Machine } from "../../flow/machine.js";
import type { CallModel, Model } from "../../flow/model.js";
import { candidatesOf, contentsOf, fieldOf, nameOf, stringOf } from "../../flow/resolve.js";
import type { Call } from "../../flow/run.js";
import {
  ANY_ELEMENT,
  CALLER,
  choice,
  CHOSEN,
  constant,
  isInput,
  isNil,
  NIL,
  object,
  type Option,
  type Value,
} from "../../flow/values.js";
import { accessOf, namesGoods, namesValuable, type Access } from "../../names.js";
import { callBack } from "../call-rows.js";
import { copyOf, segmentsOf } from "../languages/luau-tables.js";
import { BUILT_IN, isPlayerValue } from "./platform.js";

/**
 * A data layer whose source is out of sight is known by how it is called: on a player's record, or with the player
 * first, then a key path, then a value. Its calls become plain reads and writes.
 */

interface Place {
  readonly owner: Value;
  readonly key: Value;
}

interface Use {
  readonly access: Access;
  readonly place: Place;
  readonly operand: Value;
}

const ONE = constant(1);
/** The stores that have been asked for some player's data, by name. */
const ledgers = (): Set<string> => new Set();

const isText = (value: Value): boolean => stringOf(value) !== undefined;

function stepsOf(machine: Machine, { site }: Call, path: Value): Value[] {
  return path.kind === "object"
    ? path.items.map(({ value }) => value)
    : (segmentsOf(machine, path, ".", site) ?? [path]);
}

function placeAt(machine: Machine, { site }: Call, start: Place, steps: readonly Value[]): Place {
  return steps.reduce((place, key) => ({ owner: read(machine, place.owner, place.key, site), key }), start);
}

/** `store:update(player, …)` */
function ledgerOf(machine: Machine, store: Value, [player]: readonly Value[], isSure: boolean): Place | undefined {
  if (!player || store.marks !== 0 || candidatesOf(store).some(({ kind }) => kind === "object")) return undefined;
  const known = machine.stateOf(ledgers);
  if (isPlayerValue(player)) known.add(nameOf(store));
  else if (player.marks === 0 || !(isSure || known.has(nameOf(store)))) return undefined;
  return { owner: store, key: player };
}

/** `document:write(…)` */
function recordOf(machine: Machine, { receiver, name, run }: Call): Place | undefined {
  if (!receiver || (isInput(receiver) && receiver.kind !== "result") || receiver.kind === "object") return undefined;
  if (/datastore2/i.test(name)) return { owner: receiver, key: constant("Value") };
  if (!(receiver.marks & (CALLER | CHOSEN)) && !/repli(?:ca|on)/i.test(name)) return undefined;
  // A replica that a closure holds shares the table that it was made with.
  const made = receiver.marks === 0 ? candidatesOf(receiver).find((one) => one.kind === "result")?.call : undefined;
  const data = made?.args[0]?.cells?.get("Data")?.writes?.[0]?.value;
  const holder = object(run);
  if (data) define(machine, holder, "Data", data);
  return { owner: data ? holder : receiver, key: constant("Data") };
}

/** `AddCoins(player, 5)`, `GiveItem(player, id)`: a function that names what it changes. */
function namedUse(machine: Machine, call: Call, access: Access, noun: string, args: readonly Value[]): Use | undefined {
  const ledger = ledgerOf(machine, call.receiver ?? call.callee, args, true);
  if (!ledger || (access !== "get" && args.length < 2)) return undefined;
  const rest = args.slice(1);
  const keys = access === "get" ? rest : rest.slice(0, namesGoods(noun) || (rest[1] && isText(rest[0] ?? NIL)) ? 1 : 0);
  const place = placeAt(machine, call, ledger, [constant(noun), ...keys]);
  return { access: access === "update" ? "set" : access, place, operand: rest[keys.length] ?? ONE };
}

function plainUse(machine: Machine, call: Call, access: Access): Use | undefined {
  const { receiver, method, site } = call;
  const ledger = receiver && ledgerOf(machine, receiver, call.args, false);
  const start = ledger ?? recordOf(machine, call);
  const args = call.args.slice(ledger ? 1 : 0);
  const keys =
    start?.key.kind === "constant" && start.key.value === "Value" ? 0 : args.length - Number(access !== "get");
  const [path] = keys > 0 ? args : [];
  // These are a list's, a set's or a map's own methods, or a maid's.
  const isOfCollection = !ledger && path && site.file.language !== "luau" && /^(?:get|set|insert|remove)$/.test(method);
  const needsPath = access === "spend" || access === "find" || /^add$/i.test(method);
  if (
    !start ||
    keys < 0 ||
    isOfCollection ||
    (needsPath && !(path && (path.kind === "object" || isText(path) || ledger)))
  )
    return undefined;
  const place = placeAt(machine, call, start, path ? stepsOf(machine, call, path) : []);
  return { access, place, operand: args[Number(keys > 0)] ?? NIL };
}

function spend(machine: Machine, { site }: Call, { owner, key }: Place, old: Value, amount: Value): Value {
  const options: Option[] = [];
  const isHeld = operate(machine, ">=", [old, amount], site);
  machine.recordUse("test", isHeld, site);
  branchOn(machine, isHeld, site, (holds) => {
    if (holds) write(machine, owner, key, operate(machine, "-", [old, amount], site), site);
    options.push({ value: constant(holds, site), facts: machine.now.facts });
  });
  return choice(options, site);
}

/** The function gives the new value, or changes a draft and says whether to keep it. */
function transform(machine: Machine, call: Call, { owner, key }: Place, old: Value, change: Value): Value {
  const { site } = call;
  const answer = callBack(machine, call, change, [copyOf(machine, old, site)]);
  const isVerdict = candidatesOf(answer).every(
    (one) => one.kind === "constant" && (isNil(one) || typeof one.value === "boolean"),
  );
  const isFlag =
    isVerdict && call.args.length > 1 && call.args.slice(0, -1).some((arg) => isText(arg) || arg.kind === "object");
  const { facts } = machine.now;
  if (!isVerdict || isFlag) write(machine, owner, key, answer, site);
  else if (isNil(answer) || assume(machine, answer, true, site)) write(machine, owner, key, old, site);
  if (isVerdict && !isFlag) machine.now.facts = facts;
  return answer;
}

function perform(machine: Machine, call: Call, { access, place, operand }: Use): Value {
  const { site, method } = call;
  const { owner, key } = place;
  const old = read(machine, owner, key, site);
  if (access === "get") return old;
  if (access === "find") return operate(machine, "in", [operand, old], site);
  if (access === "spend" && !/^(?:Array)?Remove$/.test(method)) return spend(machine, call, place, old, operand);
  if (operand.kind === "function") return transform(machine, call, place, old, operand);
  if (access === "insert") write(machine, old, ANY_ELEMENT, operand, site);
  else if (access === "spend") write(machine, old, operand, NIL, site);
  else if (access === "add" || access === "subtract")
    write(machine, owner, key, operate(machine, access === "add" ? "+" : "-", [old, operand], site), site);
  else if (/(?:Values|Update)$/.test(method) && operand.kind === "object")
    for (const field of contentsOf(operand)) write(machine, old, field.key, field.value, site);
  else write(machine, owner, key, operand, site);
  return constant(true, site);
}

const accessData: CallModel = (call, machine) => {
  const { method, receiver, name } = call;
  // A cell is read and set by calling it.
  if (call.callee.marks & CALLER && /\.(?:source|atom)\(\)$/.test(name))
    return perform(machine, call, {
      access: call.args.length > 0 ? "set" : "get",
      place: { owner: call.callee, key: constant("Data") },
      operand: call.args[0] ?? NIL,
    });
  if (method === "peek" && call.args.length === 1 && call.args[0]?.kind === "member")
    return read(machine, call.args[0], "Data", call.site);
  // A store whose reducer is out of sight is known by its action's name.
  const action = method === "dispatch" ? call.args[0] : undefined;
  const made = action?.kind === "result" ? action.call : undefined;
  const { access, noun = "" } = accessOf(stringOf(fieldOf(action, "type")) ?? made?.method ?? method) ?? {};
  if (!access || (name.includes(".") && BUILT_IN.test(name)) || /^[A-Z]\w+Async$/.test(method)) return undefined;
  if (access === "transact" && receiver && call.args[1]?.kind === "function")
    return callBack(machine, call, call.args[1], [receiver]);
  const fields = action && contentsOf(action).flatMap(({ key, value }) => (stringOf(key) === "type" ? [] : [value]));
  const args = (made?.args ?? fields ?? call.args).toSorted((a, b) =>
    action ? +isPlayerValue(b) - +isPlayerValue(a) : 0,
  );
  const use = noun
    ? namesValuable(noun) && namedUse(machine, call, access, noun, args)
    : plainUse(machine, call, access);
  return use ? perform(machine, call, use) : undefined;
};

const isNamed = (names: readonly string[], { name, method }: Call): boolean =>
  names.some((each) => each === method || `.${name.replace(/^\?/, "")}`.endsWith(`.${each.replace(":", ".")}`));

export function accessorsModel({ economy: { spends, grants } }: Settings): Model {
  const fromSettings: CallModel = (call, machine) => {
    const access = isNamed(spends, call) ? "spend" : isNamed(grants, call) && "add";
    const player = access && call.args.find(isPlayerValue);
    if (!player) return undefined;
    const place = placeAt(machine, call, { owner: player, key: constant("leaderstats") }, [constant(call.method)]);
    return perform(machine, call, { access, place, operand: call.args.findLast((arg) => arg !== player) ?? ONE });
  };
  return {
    platform: "roblox",
    libraries: ["DataStore2", "Lapis", "Lyra", "Replion"],
    calls: { "*": (call, machine) => fromSettings(call, machine) ?? accessData(call, machine) },
  };
}
