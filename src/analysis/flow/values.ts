import type { ClassExpr, FunctionExpr, Literal, Operator } from "../../languages/form.js";
import type { Site } from "../source-file.js";
import type { Facts } from "./facts.js";
import type { Frame } from "./machine.js";
import type { Call, Run } from "./run.js";

/** Carries untrusted data. */
export const INPUT = 1;
/** The program's own value, but untrusted data picked it: a looked-up row, the outcome of a comparison. */
export const CHOSEN = 2;
/** Derived from the identity of the caller, as the platform vouches for it. */
export const CALLER = 4;

interface Base {
  readonly id: number;
  marks: number;
  readonly site?: Site;
  /** What has been read from and written to its members, by key. */
  cells?: Map<string, Cell>;
  /** The writes to it that outlive their run, in order. */
  lasting?: Write[];
  /** Facts that hold wherever the value goes. */
  always?: readonly string[];
  /** Whether any path has a fact about it. */
  tested?: boolean;
  /** The first variable that held it. */
  label?: string;
  /** What an annotation says it is. Used to link calls, never as proof. */
  hint?: () => Value | undefined;
  /** For the result of an async call that was not awaited: what holds once it is. */
  settles?: Facts;
  cachedName?: string;
}

export interface ConstantValue extends Base {
  readonly kind: "constant";
  readonly value: Literal;
}

export interface PatternValue extends Base {
  readonly kind: "pattern";
  readonly source: string;
  readonly flags: string;
}

/** Something from outside the program: a global, a library, or (named `?x`) a parameter that nothing is known of. */
export interface ExternalValue extends Base {
  readonly kind: "external";
  readonly name: string;
}

export interface InputValue extends Base {
  readonly kind: "input";
  /** Who controls it: `remote`, `tool`, `http`, … */
  readonly origin: string;
}

export interface MemberValue extends Base {
  readonly kind: "member";
  readonly object: Value;
  readonly key: Value;
}

/** What a call that was not followed gave back. */
export interface ResultValue extends Base {
  readonly kind: "result";
  readonly call: Call;
  /** The values whose data is in it. */
  readonly carries: readonly Value[];
  /** `whole`: the same value in another shape. `part`: some of its data. `opaque`: a guess, so flows are unproven. */
  readonly passes: "whole" | "part" | "opaque";
}

export interface OperationValue extends Base {
  readonly kind: "operation";
  readonly operator: Operator;
  readonly operands: readonly Value[];
}

export interface Option {
  readonly value: Value;
  /** What held where this value was picked. */
  readonly facts?: Facts;
  /** The `return` that gave it. */
  readonly site?: Site;
}

/** One of several values. Testing it recovers the facts of the options that remain: how a helper's check counts. */
export interface ChoiceValue extends Base {
  readonly kind: "choice";
  readonly options: readonly Option[];
  /** How many options it has, counting nested ones. */
  readonly size: number;
  /** The length of the longest tuple among them. */
  readonly width: number;
}

export interface Write extends Option {
  readonly key: Value;
  readonly run: Run;
  /** The number of events in its run before it. */
  readonly time: number;
  /** Part of the literal that made the object. */
  initial: boolean;
  /** Whether other runs see it. */
  readonly lasts: boolean;
  /** A list item that stands for any number of items. */
  readonly many?: boolean;
}

export interface Cell {
  member?: MemberValue;
  writes?: Write[];
  /** The last choice that a read made, so that reading again gives the same value and keeps its facts. */
  joined?: ChoiceValue;
}

/** A table, list, object, class, instance or module that the program made. */
export interface ObjectValue extends Base {
  readonly kind: "object";
  readonly run: Run;
  readonly items: Write[];
  /** Where missing members are looked for: classes, metatables, and spread values that are not known. */
  readonly bases: Value[];
  /** It may have members that the analysis has not seen. */
  open: boolean;
  class?: { readonly form: ClassExpr; readonly frame: Frame; initializer?: FunctionValue; specimen?: Value };
  /** Gives members on demand: a module's exports. */
  provide?: (name: string) => Value | undefined;
  /** The names that `provide` is known to have. */
  provided?: readonly string[];
}

export interface FunctionValue extends Base {
  readonly kind: "function";
  readonly form: FunctionExpr;
  readonly site: Site;
  /** The frame that it closes over. */
  readonly frame: Frame;
  /** That frame's variables when it was made, where a loop would overwrite them. */
  readonly snapshot?: Frame["slots"];
  /** The table or class that it was defined on. */
  owner?: ObjectValue;
  readonly boundSelf?: Value;
  readonly boundArgs?: readonly Value[];
}

/** Several values at once, as Luau functions return them. */
export interface TupleValue extends Base {
  readonly kind: "tuple";
  readonly items: readonly Value[];
}

export type Value =
  | ConstantValue
  | PatternValue
  | ExternalValue
  | InputValue
  | MemberValue
  | ResultValue
  | OperationValue
  | ChoiceValue
  | ObjectValue
  | FunctionValue
  | TupleValue;

// Constructors set the optional fields too: V8 is much slower on objects whose layout changes after they are made.

let lastId = 0;

export function nextId(): number {
  return ++lastId;
}

export function marksOf(values: readonly Value[]): number {
  let marks = 0;
  for (const value of values) marks |= value.marks;
  return marks;
}

/** The marks of something that `marks` decided but does not contain. */
export function asChosen(marks: number): number {
  return marks & INPUT ? (marks & ~INPUT) | CHOSEN : marks;
}

export function isInput(value: Value | undefined): boolean {
  return value !== undefined && (value.marks & INPUT) !== 0;
}

export function isNil(value: Value): boolean {
  return value.kind === "constant" && value.value === null;
}

export function constant(value: Literal, site?: Site): ConstantValue {
  return { kind: "constant", id: nextId(), marks: 0, site, tested: false, value };
}

export const NIL = constant(null);

export function external(name: string, site?: Site, marks = 0): ExternalValue {
  return {
    kind: "external",
    id: nextId(),
    marks,
    site,
    tested: false,
    cells: undefined,
    label: undefined,
    hint: undefined,
    cachedName: undefined,
    name,
  };
}

/** The keys under which any element of a collection, and any of its keys, are read. */
export const ANY_ELEMENT = external("*");
export const ANY_KEY = external("<key>");

/** Without a `label`, it takes the name of the first parameter or variable that receives it. */
export function input(origin: string, site: Site, label?: string): InputValue {
  return { kind: "input", id: nextId(), marks: INPUT, site, origin, label };
}

export function tuple(items: readonly Value[]): TupleValue {
  return { kind: "tuple", id: nextId(), marks: marksOf(items), items };
}

export function widthOf(value: Value): number {
  if (value.kind === "tuple") return value.items.length;
  return value.kind === "choice" ? value.width : 1;
}

export function choice(options: readonly Option[], site?: Site): ChoiceValue {
  let marks = 0;
  let size = 0;
  let width = 1;
  for (const { value } of options) {
    marks |= value.marks;
    size += value.kind === "choice" ? value.size : 1;
    width = Math.max(width, widthOf(value));
  }
  return {
    kind: "choice",
    id: nextId(),
    marks,
    site,
    tested: false,
    cells: undefined,
    label: undefined,
    cachedName: undefined,
    settles: undefined,
    options,
    size,
    width,
  };
}

export function object(run: Run, site?: Site, bases: Value[] = []): ObjectValue {
  return {
    kind: "object",
    id: nextId(),
    marks: 0,
    site,
    cells: undefined,
    lasting: undefined,
    label: undefined,
    cachedName: undefined,
    run,
    items: [],
    bases,
    open: false,
  };
}

/** An object that may have members which the analysis has not seen. */
export function openObject(run: Run, site?: Site, bases?: Value[]): ObjectValue {
  const made = object(run, site, bases);
  made.open = true;
  return made;
}

/** The option, with another value. */
export function withValue({ facts, site }: Option, value: Value): Option {
  return { value, facts, site };
}

export function cellOf(value: Value, name: string): Cell {
  const cells = (value.cells ??= new Map<string, Cell>());
  let cell = cells.get(name);
  if (!cell) cells.set(name, (cell = { member: undefined, writes: undefined, joined: undefined }));
  return cell;
}
