import type { Expr, Span } from "../../../languages/form.js";
import { ancestryOf, evaluateIn } from "../../flow/classes.js";
import type { Frame, Machine } from "../../flow/machine.js";
import { constantOf, nameOf, stringOf } from "../../flow/resolve.js";
import type { Call } from "../../flow/run.js";
import { isNil, type MemberValue, type ObjectValue, type Value } from "../../flow/values.js";
import { siteOf, type Site } from "../../source-file.js";
import { itemsOf, numberOf, proseOf, resolved } from "../literals.js";
import { choiceOf, unionOf, UNKNOWN, withCheck, withFormat, withPattern, type Check, type Shape } from "./shape.js";

/** Reads Python's type hints as Pydantic enforces them. */

const MAX_DEPTH = 8;
const TYPES: readonly (readonly [RegExp, Omit<Shape, "site">])[] = [
  [/^(?:int|conint|(?:Strict|Positive|Negative|NonNegative)Int)$/, { type: "number", integer: true }],
  [/^(?:float|confloat|Decimal|\w+Float)$/, { type: "number" }],
  [/^(?:bool|StrictBool)$/, { type: "boolean" }],
  [/^(?:str|constr|StrictStr|bytes|Path)$/, { type: "string" }],
  [/^(?:Any|object)$/, { type: "any" }],
  [/^(?:list|List|set|Set|Sequence|tuple|Tuple|conlist)$/, { type: "list" }],
  [/^(?:dict|Dict|Mapping)$/, { type: "record" }],
];

/** A parameter or a field, with its annotation and default evaluated. */
export interface Declaration {
  readonly site: Site;
  readonly type: Value | undefined;
  /** The default, and what `Annotated` adds: where `Field(…)` and `Depends(…)` are found. */
  readonly extras: readonly Value[];
}

const lastName = (value: Value): string => /(\w*)(?:\(\))?$/.exec(nameOf(value))?.[1] ?? "";

function subscriptsOf({ key }: MemberValue): Value[] {
  return key.kind === "tuple" || (key.kind === "object" && !key.class) ? itemsOf(key) : [key];
}

export function declarationOf(
  machine: Machine,
  frame: Frame,
  span: Span,
  annotation?: Expr,
  fallback?: Expr,
): Declaration {
  const evaluated = annotation && evaluateIn(machine, frame, annotation);
  const given = fallback?.kind === "call" ? evaluateIn(machine, frame, fallback) : undefined;
  const annotated = evaluated?.kind === "member" && lastName(evaluated.object) === "Annotated";
  const [type, ...extras] = annotated ? subscriptsOf(evaluated) : [evaluated];
  return { site: siteOf(frame.file, span), type, extras: [...extras, given].filter((extra) => extra !== undefined) };
}

/** Whether a class of the program descends from a library's class with such a name. */
export function descendsFrom(type: Value | undefined, base: RegExp): type is ObjectValue {
  if (type?.kind !== "object" || !type.class) return false;
  return ancestryOf(type).some(({ bases }) =>
    bases.some((parent) => parent.kind !== "object" && base.test(nameOf(parent))),
  );
}

/** The functions that `@field_validator` holds each field to, by the class member that it decorates. */
function validatorsOf(machine: Machine, type: ObjectValue): [string, Check][] {
  const { form, frame } = type.class ?? {};
  if (!form || !frame) return [];
  return form.members.flatMap(({ value }): [string, Check][] => {
    if (value?.kind !== "call" || value.style !== "decorator" || value.callee.kind !== "call") return [];
    const decorator = evaluateIn(machine, frame, value.callee);
    if (decorator?.kind !== "result" || !/^(?:field_)?validator$/.test(decorator.call.method)) return [];
    const callback = value.args[0] && evaluateIn(machine, frame, value.args[0].value);
    return callback ? decorator.call.args.map((field) => [stringOf(field) ?? "", { callback, refuses: "throw" }]) : [];
  });
}

const classShapes = (): Map<ObjectValue, Shape> => new Map();

export function classShapeOf(machine: Machine, type: ObjectValue, depth = 0): Shape {
  const known = machine.stateOf(classShapes);
  const cached = known.get(type);
  if (cached) return cached;
  // A class that holds itself finds this.
  known.set(type, UNKNOWN);
  const fields = new Map<string, Shape>();
  for (const ancestor of ancestryOf(type).reverse()) {
    const { form, frame } = ancestor.class ?? {};
    if (!form || !frame) continue;
    for (const member of form.members.filter(({ annotation }) => annotation)) {
      const declaration = declarationOf(machine, frame, member, member.annotation, member.value);
      fields.set(member.name, declaredShapeOf(machine, declaration, depth + 1));
    }
    for (const [name, check] of validatorsOf(machine, ancestor))
      fields.set(name, withCheck(fields.get(name) ?? UNKNOWN, check));
  }
  const shape: Shape = { type: "object", site: type.site, fields };
  known.set(type, shape);
  return shape;
}

/** `shape` under the limits of a `Field(…)`, `constr(…)`, `Query(…)` or their like. */
function constrained(shape: Shape, { method, args, named, site }: Call): Shape {
  if (method === "AfterValidator" && args[0]) return withCheck(shape, { callback: args[0], refuses: "throw" });
  const given = (...names: string[]): Value | undefined => names.map((name) => named?.get(name)).find((value) => value);
  const lower = given("ge", "gt", "min_length");
  const upper = given("le", "lt", "max_length");
  const pattern = given("pattern", "regex");
  const compiled = pattern && resolved(pattern);
  const bounded = {
    ...shape,
    description: proseOf(given("description")) || shape.description,
    min: lower ? (numberOf(lower) ?? -Infinity) : shape.min,
    max: upper ? (numberOf(upper) ?? Infinity) : shape.max,
  };
  if (compiled?.kind === "pattern") return withPattern(bounded, compiled);
  return withPattern(bounded, stringOf(compiled?.kind === "result" ? compiled.call.args[0] : compiled), site);
}

function namedShapeOf(name: string, site: Site): Shape {
  const known = TYPES.find(([pattern]) => pattern.test(name));
  return known ? { ...known[1], site } : (withFormat({ type: "string", site }, name, site) ?? UNKNOWN);
}

function genericShapeOf(machine: Machine, type: MemberValue, site: Site, depth: number): Shape {
  const inner = (part: Value | undefined): Shape => typeShapeOf(machine, part, site, depth + 1);
  const name = lastName(type.object);
  const parts = subscriptsOf(type);
  const [first, ...rest] = parts;
  if (name === "Literal")
    return choiceOf(
      parts.map((part) => constantOf(part)),
      site,
    );
  if (name === "Annotated") return declaredShapeOf(machine, { site, type: first, extras: rest }, depth + 1);
  if (["Optional", "Union", "Required", "NotRequired"].includes(name))
    return unionOf(parts.filter((part) => !isNil(part)).map(inner), site);
  const container = namedShapeOf(name, site);
  if (container.type === "list") return { ...container, element: unionOf(parts.map(inner), site) };
  if (container.type === "record") return { ...container, key: inner(first), element: inner(rest[0]) };
  return namedShapeOf(lastName(type), site);
}

function typeShapeOf(machine: Machine, type: Value | undefined, site: Site, depth: number): Shape {
  if (!type || depth > MAX_DEPTH) return UNKNOWN;
  switch (type.kind) {
    case "operation": {
      const options = type.operands.filter((operand) => !isNil(operand));
      return unionOf(
        options.map((option) => typeShapeOf(machine, option, site, depth + 1)),
        site,
      );
    }
    case "object":
      if (!type.class) return UNKNOWN;
      return descendsFrom(type, /^enum\./) ? choiceOf([], site) : classShapeOf(machine, type, depth);
    case "member":
      return genericShapeOf(machine, type, site, depth);
    case "result":
      return constrained(namedShapeOf(type.call.method, site), type.call);
    default:
      return namedShapeOf(lastName(type), site);
  }
}

export function declaredShapeOf(machine: Machine, { site, type, extras }: Declaration, depth = 0): Shape {
  const shape: Shape = type ? { ...typeShapeOf(machine, type, site, depth), site } : { type: "any", site };
  return extras.reduce((held, extra) => (extra.kind === "result" ? constrained(held, extra.call) : held), shape);
}
