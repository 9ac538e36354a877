import type { ClassExpr, FunctionExpr, Literal, Operator } from "../../languages/form.js";
import type { Site } from "../source-file.js";
import type { Facts } from "./facts.js";
import type { Frame } from "./machine.js";
import type { Call, Run } from "./run.js";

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
