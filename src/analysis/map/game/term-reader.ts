import { operandsOf } from "../../flow/derive.js";
import { findFact } from "../../flow/facts.js";
import { candidatesOf, constantOf, contentsOf, holdsFunction, nameOf, stringOf } from "../../flow/resolve.js";
import type { Call, Run } from "../../flow/run.js";
import {
  ANY_ELEMENT,
  ANY_KEY,
  CALLER,
  isInput,
  NIL,
  type ChoiceValue,
  type MemberValue,
  type ObjectValue,
  type OperationValue,
  type Value,
} from "../../flow/values.js";
import {
  CLOCKS,
  CREATING,
  INSTANCE_MEMBER,
  isOwnOrUnknown,
  LOADS,
  PLAYER_LOOKUP,
  SAME_VALUE,
  storeOf,
} from "../../models/roblox/platform.js";
import { namesPacing } from "../../names.js";
import { TermCache } from "../term-cache.js";
import { CLOCK, constantTerm, derivedTerm, inputTerm, ownTerm, type Term } from "../terms.js";
import { Selves } from "./selves.js";
import {
  ANY,
  CALLER_SLOT,
  childOf,
  inputsIn,
  isIdentity,
  rootSlot,
  slotOf,
  termOfSlot,
  type Slot,
  type Step,
} from "./slots.js";
import { nameOfTable, type Tables } from "./tables.js";

const MAX_DEPTH = 48;
const MAX_PARTS = 16;
const MAX_STEPS = 14;
/** What a table that this run made does not hold. */
const NOTHING = constantTerm(null);
export const ANY_TERM = ownTerm(ANY);
const FOLDS: Readonly<Record<string, (a: number, b: number) => number>> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
};

/** A default that stands for having nothing. */
export const isEmpty = (term: Term): boolean =>
  term.kind === "constant" ? !term.value : term.kind === "derived" && term.by === "record" && term.parts.length === 0;

/** Turns the values of one run of a game into terms, in which its state is slots. */
export class GameTerms {
  private readonly terms = new TermCache(MAX_DEPTH, (value): Term => this.read(value));
  private readonly tableTerms = new Set<Term>();
  readonly selves: Selves;
  /** The client's words that picked this run's handler, each with the name that it is then known to be. */
  readonly words: ReadonlyMap<Value, Value>;

  constructor(
    private readonly run: Run,
    private readonly tables: Tables,
  ) {
    this.selves = new Selves(run);
    this.words = new Map(run.picked?.flatMap(({ word, pick }) => (pick.key ? [[word, pick.key]] : [])));
  }

  of(value: Value): Term {
    return this.terms.of(value);
  }

  isTable(term: Term): boolean {
    return this.tableTerms.has(term);
  }

  /** The slot `object[key]`, if `object` is part of the game's state. */
  slotAt(object: Value, key: Value): Slot | undefined {
    const step = this.stepOf(key);
    const holder = this.holderOf(object, step);
    return holder && this.child(holder, step);
  }

  /** A position that was found in a list stands for the entry that was looked for. */
  child(holder: Slot, step: Step): Slot | undefined {
    const parts = typeof step === "string" ? [] : step.kind === "derived" ? step.parts : [step];
    const entry = parts.map(slotOf).find((one) => one?.resource === `${holder.resource}/${ANY}`);
    if (entry?.key.startsWith(holder.key)) return entry;
    return holder.steps.length < MAX_STEPS ? childOf(holder, step) : undefined;
  }

  stepOf(key: Value): Step {
    if (key === ANY_ELEMENT || key === ANY_KEY) return ANY_TERM;
    const term = this.of(key);
    if (term.kind === "constant") return String(term.value);
    // A number and its text are two keys.
    const spelled = key.kind === "result" && key.call.name === "tostring" ? key.call : undefined;
    if (spelled && term.kind === "input" && findFact(spelled.facts, "number", spelled.args[0]))
      return derivedTerm("tostring", [term]);
    const isIndex = term.kind === "own" && term.name.startsWith("?index");
    return isIndex || (term.kind === "derived" && term.by === "key" && slotOf(term.parts[0])) ? ANY_TERM : term;
  }

  /** A value as something whose members are state. */
  holderOf(value: Value, step?: Step): Slot | undefined {
    if (this.tables.isQueue(value)) return undefined;
    if (value.kind === "object" && value.run !== this.run) {
      const isState = this.tables.isState(value, typeof step === "string" ? step : undefined);
      const isOwn =
        this.selves.tables.has(value) ||
        contentsOf(value).some((write) => write.initial && this.selves.isCaller(write.value));
      return isState ? rootSlot(nameOfTable(value), "table", isOwn ? "caller" : "shared") : undefined;
    }
    const term = this.of(value);
    const slot = slotOf(term);
    if (slot) return slot;
    if (term.kind === "input") {
      const isInstance = this.selves.instances.has(value) || (typeof step === "string" && INSTANCE_MEMBER.test(step));
      return isInstance ? rootSlot("instance", "instance", "named", term) : undefined;
    }
    const given = value.kind === "result" ? this.holderGivenBy(value.call) : undefined;
    if (given) return given;
    if (value.kind === "choice" && value.size <= MAX_PARTS) {
      const holders = value.options.flatMap((option) => this.holderOf(option.value, step) ?? []);
      return holders.find(({ owner }) => owner === "caller") ?? holders[0];
    }
    const table = this.tableBehind(value);
    if (table) return this.holderOf(table, step);
    if (value.kind === "external" && this.isPlace(value.name)) return rootSlot(value.name, "instance");
    return this.tables.isLedger(value) ? rootSlot(`:${nameOf(value)}`, "unseen") : undefined;
  }

  /** Outside an entry point, a parameter may be a player or their record. */
  private isPlace(name: string): boolean {
    return /^(?:game|workspace|script|_G|shared|@rbxts\/services)\b/i.test(name) || name.startsWith("?");
  }

  /** The table that a field of a service holds, where the service is known only by its type. */
  private tableBehind(value: Value): ObjectValue | undefined {
    if (value.marks !== 0 || !(value.hint ?? (value.kind === "member" && value.key.kind === "constant")))
      return undefined;
    const tables = candidatesOf(value).filter((one) => one.kind === "object");
    return tables.length === 1 && tables[0]?.run !== this.run ? tables[0] : undefined;
  }

  private holderGivenBy(call: Call): Slot | undefined {
    const { method, args, receiver, result } = call;
    if (CREATING.test(call.name)) {
      const name = stringOf(result?.cells?.get("Name")?.writes?.[0]?.value) ?? "instance";
      return rootSlot(`:${name}`, call.run === this.run ? "made" : "instance");
    }
    if (method === "GetPlayers") return rootSlot("players", "instance");
    const steps = args.filter(({ kind }) => kind !== "function" && kind !== "object").map((arg) => this.stepOf(arg));
    const isLoaded = LOADS.test(call.name);
    if (isLoaded || steps.some((step) => typeof step !== "string" && isIdentity(step))) {
      const names = /datastore2/i.test(call.name)
        ? steps
        : steps.toSorted((a, b) => +(typeof a === "string") - +(typeof b === "string"));
      return names.reduce(childOf, rootSlot(`:${method}`, isLoaded ? "saved" : "unseen"));
    }
    const owner = receiver && receiver.kind !== "object" ? slotOf(this.of(receiver)) : undefined;
    if (method === "GetAttributes") return owner;
    // What code out of sight gives for a player's state, or for what the client picked, is state too.
    const picker = steps.find((step) => typeof step !== "string" && (slotOf(step)?.owner ?? "shared") !== "shared");
    if (!owner && picker && call.targets.length === 0 && isOwnOrUnknown(call))
      return childOf(rootSlot(`:${method}`, "unseen"), picker);
    return owner && owner.medium !== "instance" && args.length === 0 ? childOf(owner, method) : undefined;
  }

  private read(value: Value): Term {
    if (this.selves.isCaller(value)) return termOfSlot(CALLER_SLOT);
    switch (value.kind) {
      case "constant":
        return constantTerm(value.value);
      case "input":
        return inputTerm(value.label ?? `argument ${String((this.run.args?.args.indexOf(value) ?? 0) + 1)}`);
      case "external":
        return value.marks & CALLER ? termOfSlot(CALLER_SLOT) : ownTerm(value.name);
      case "tuple":
        return this.of(value.items[0] ?? NIL);
      case "choice":
        return this.ofChoice(value);
      case "object":
        return this.ofObject(value);
      case "operation":
        return this.ofOperation(value);
      case "member":
        return this.ofMember(value);
      case "result":
        return this.ofCall(value.call);
      default:
        return ownTerm(value.kind);
    }
  }

  private ofChoice({ options }: ChoiceValue): Term {
    const all = options
      .slice(0, MAX_PARTS * 2)
      .map(({ value, facts }) => (facts && findFact(facts, "false", value) ? NOTHING : this.of(value)))
      .flatMap((term) => (term.kind === "derived" && term.by === "either" ? term.parts : [term]));
    const distinct = [...new Map(all.map((term) => [term.key, term])).values()];
    const slots = distinct.filter((term) => slotOf(term));
    // What stands in for a record that is missing is the record from then on.
    const isDefault = (term: Term): boolean =>
      isEmpty(term) ||
      (distinct.length === 2 && term.kind === "constant" && distinct.some(({ kind }) => kind === "input")) ||
      (slots.length > 0 && (term.kind === "constant" || (term.kind === "derived" && term.by === "record")));
    // `a and a.b` is `a` only where there is none.
    const isOnTheWay = (term: Term): boolean => slots.some(({ key }) => key.startsWith(`${term.key}/`));
    const isVerdict = (term: Term): boolean => term.kind === "derived" && /^(?:==|!=|not)$/.test(term.by);
    const kept = distinct.filter((term) => !isDefault(term) && !isOnTheWay(term));
    const values = kept.some((term) => !isVerdict(term)) ? kept.filter((term) => !isVerdict(term)) : kept;
    return values.length > 1
      ? derivedTerm("either", values.slice(0, MAX_PARTS))
      : (values[0] ?? distinct[0] ?? NOTHING);
  }

  /** What a table of this run is a copy of: by spreading, or by a loop over its keys. */
  originalOf(copy: ObjectValue): Slot | undefined {
    const looped = contentsOf(copy).flatMap(({ key, value, many }) => {
      if (key.kind === "member" && key.key === ANY_KEY) return [key.object];
      return many && value.kind === "member" && value.key === ANY_ELEMENT ? [value.object] : [];
    });
    return [...copy.bases.filter(({ kind }) => kind !== "object"), ...looped]
      .map((source) => slotOf(this.of(source)))
      .find((slot) => slot);
  }

  private ofObject(object: ObjectValue): Term {
    if (object.run !== this.run) {
      const table = ownTerm(nameOfTable(object).replace(/.*:/, ""));
      this.tables.behind.set(table, object);
      this.tableTerms.add(table);
      return table;
    }
    const original = this.originalOf(object);
    if (original) return termOfSlot(original);
    const parts = contentsOf(object).filter(({ initial, key }) => initial || key === ANY_ELEMENT || isInput(key));
    return derivedTerm(
      "record",
      parts.slice(0, MAX_PARTS).map(({ value }) => this.of(value)),
    );
  }

  private ofOperation({ operator, operands }: OperationValue): Term {
    const [left, right] = operands;
    const entry = operator === "in" && left && right ? this.slotAt(right, left) : undefined;
    if (operator === "in" && !entry && right?.kind === "object" && right.run !== this.run)
      this.tables.noteLookUp(this.of(right), right);
    if (entry) return termOfSlot(entry);
    const parts = operands.map((operand) => this.of(operand));
    const [a, b] = parts.map((part) => (part.kind === "constant" ? part.value : undefined));
    if (operator === "typeof" && (typeof a === "number" || typeof a === "string")) return constantTerm(typeof a);
    if (typeof a === "number" && operator === "negate") return constantTerm(-a);
    const fold = FOLDS[operator];
    if (fold && typeof a === "number" && typeof b === "number") return constantTerm(fold(a, b));
    const counted = operator === "length" && left ? this.holderOf(left) : undefined;
    return derivedTerm(operator, counted ? [termOfSlot(counted)] : parts);
  }

  private ofMember(value: MemberValue): Term {
    const { object, key } = value;
    if (value.marks & ~(object.marks | key.marks) & CALLER) return termOfSlot(CALLER_SLOT);
    const step = this.selves.rows.has(value) ? termOfSlot(CALLER_SLOT) : this.stepOf(key);
    if (object.kind === "object" && object.run === this.run && !this.originalOf(object))
      return object.marks === 0 && contentsOf(object).every(({ initial }) => !initial)
        ? NOTHING
        : this.lookUp(object, key, step);
    // A variable that is set as the game starts, to a service, is that service.
    const service = object.label === "" ? this.tableBehind(value) : undefined;
    if (service && holdsFunction(service, 1)) return this.of(service);
    const holder = this.holderOf(object, step);
    if (holder && key === ANY_KEY) return derivedTerm("key", [termOfSlot(holder)]);
    const slot = holder && this.child(holder, step);
    if (slot) return termOfSlot(slot);
    const owner = this.of(object);
    if (owner.kind === "input")
      return inputTerm(`${owner.path}.${typeof step === "string" ? step : key === ANY_KEY ? "key" : ANY}`);
    const name = this.nameAt(key);
    const known = name === undefined ? undefined : this.fieldIn(object, name);
    if (known) return this.of(known);
    const literal = constantOf(value);
    return literal === undefined ? this.lookUp(object, key, step) : constantTerm(literal);
  }

  private nameAt(key: Value): string | undefined {
    const step = this.stepOf(this.words.get(key) ?? key);
    return typeof step === "string" ? step : undefined;
  }

  /** A field of a table that is known exactly. */
  private fieldIn(owner: Value, name: string): Value | undefined {
    const key = owner.kind === "member" ? this.nameAt(owner.key) : undefined;
    const table = (owner.kind === "member" && key !== undefined ? this.fieldIn(owner.object, key) : undefined) ?? owner;
    if (table.kind !== "object" || table.run === this.run) return undefined;
    const writes = table.cells?.get(name)?.writes?.filter(({ lasts }) => lasts) ?? [];
    if (writes.length === 1) return writes[0]?.value;
    const isComplete =
      !table.open &&
      !table.provide &&
      table.bases.length + table.items.length === 0 &&
      contentsOf(table).every(({ initial }) => initial);
    return writes.length === 0 && isComplete ? NIL : undefined;
  }

  private lookUp(object: Value, key: Value, step: Step): Term {
    const owner = this.of(object);
    if (owner.kind === "constant") return NOTHING;
    const table = object.kind === "object" ? object : this.tableBehind(object);
    if (table && typeof step !== "string") this.tables.noteLookUp(owner, table);
    if (key === ANY_KEY) return derivedTerm("key", [owner]);
    if (owner.kind === "own" && typeof step === "string") return ownTerm(`${owner.name}.${step}`);
    return derivedTerm("at", [owner, typeof step === "string" ? constantTerm(step) : step]);
  }

  /** The record that a call of a data store is about. */
  recordOf(call: Call): Slot | undefined {
    const [store, key] = [storeOf(call), call.args[0]];
    return store && key
      ? childOf(rootSlot(`${store.isRanked ? "ranking" : "store"}:${store.name}`, "saved"), this.stepOf(key))
      : undefined;
  }

  private ofCall(call: Call): Term {
    const { method, receiver, args, name } = call;
    const [first] = args;
    if (CLOCKS.test(name)) return CLOCK;
    const isEntry = /^(?:get|has|indexOf|HasTag)$/.test(method) && receiver && first && args.length === 1;
    const tagged = method === "HasTag" && first && args[1] ? this.slotAt(first, args[1]) : undefined;
    const slot = this.recordOf(call) ?? tagged ?? (isEntry ? this.slotAt(receiver, first) : undefined);
    if (slot) return termOfSlot(slot);

    if (first && SAME_VALUE.test(name)) return this.of(first);
    if (first && PLAYER_LOOKUP.test(method)) {
      const who = this.of(first);
      if (isIdentity(who)) return termOfSlot(CALLER_SLOT);
      return termOfSlot(rootSlot("instance", "instance", inputsIn(who).length > 0 ? "named" : "shared", who));
    }
    const isUnseen = call.result?.kind === "result" && call.result.passes === "opaque" && isOwnOrUnknown(call);
    const record = isUnseen && this.tables.isGetter(call) ? this.holderGivenBy(call) : undefined;
    if (record) return termOfSlot(record);
    const parts = operandsOf(call)
      .filter(
        (operand) =>
          operand.kind !== "function" &&
          !(operand === receiver && /^(?:external|object)$/.test(operand.kind) && operand.marks === 0),
      )
      .slice(0, MAX_PARTS)
      .map((operand) => this.of(operand));
    // A limiter that is out of sight is known by its own name.
    return derivedTerm(isUnseen ? `?${namesPacing(name) ? "throttle" : method}` : method, parts);
  }
}
