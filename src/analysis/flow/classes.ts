import type { ClassExpr, Expr, FunctionExpr } from "../../languages/form.js";
import { siteOf, type Site } from "../source-file.js";
import { admit, charged } from "./budget.js";
import { define } from "./heap.js";
import type { Frame, Machine } from "./machine.js";
import { candidatesOf, fieldOf, nameOf } from "./resolve.js";
import type { Arguments } from "./run.js";
import {
  closure,
  external,
  NIL,
  object,
  openObject,
  withSelf,
  type FunctionValue,
  type ObjectValue,
  type Value,
} from "./values.js";

const MAX_ANCESTORS = 16;

export function closureOf(machine: Machine, form: FunctionExpr): FunctionValue {
  const { frame, run } = machine.now;
  const snapshot = frame.loops > 0 ? frame.slots.slice() : undefined;
  const made = closure(form, machine.siteOf(form), frame, snapshot);
  if (run.kind !== "entry" && machine.roots.has(frame.file.path)) {
    machine.closures.push(made);
    machine.made.push(made);
  }
  return made;
}

/** Evaluates an expression where it was written, apart from the current path: an annotation, a field's default. */
export function evaluateIn(machine: Machine, frame: Frame, expression: Expr): Value | undefined {
  return machine.isolate({ kind: "function", file: frame.file }, () => {
    machine.now.frame = { ...frame, slots: frame.slots.slice(), loops: 0 };
    return machine.interpreter.evaluate(machine, expression);
  });
}

/** An instance made from unknown arguments, to stand for every instance of the class. */
export function specimenOf(machine: Machine, type: ObjectValue): Value | undefined {
  const definition = type.class;
  if (!definition || definition.specimen) return definition?.specimen;
  machine.isolate({ kind: "function", file: definition.frame.file }, () => {
    const site = siteOf(definition.frame.file, definition.form);
    const instance = (definition.specimen = newInstance(machine, type, site));
    const constructor = constructorOf(type);
    initialize(machine, instance, type, constructor ? unknownArguments(machine, constructor) : { args: [] }, site);
  });
  return definition.specimen;
}

/** `X`, of `X`, `X | None`, `Optional[X]` and `Annotated[X, …]`. */
function namedType(type: Expr): Expr | undefined {
  if (type.kind === "operation") return type.operands[0] && namedType(type.operands[0]);
  if (type.kind === "name" || (type.kind === "member" && type.key.kind === "constant")) return type;
  if (
    type.kind !== "member" ||
    type.object.kind !== "name" ||
    !["Optional", "Annotated", "Union"].includes(type.object.variable.name)
  )
    return undefined;
  const inner = type.key.kind === "table" ? type.key.entries[0]?.value : type.key;
  return inner && namedType(inner);
}

/** What a value with this annotation is taken to be, worked out only if a call depends on it. */
export function hintOf(
  machine: Machine,
  annotation: Expr | undefined,
  frame: Frame,
): (() => Value | undefined) | undefined {
  const named = annotation && namedType(annotation);
  if (!named) return undefined;
  let known = false;
  let hinted: Value | undefined;
  return () => {
    if (known) return hinted;
    known = true;
    const type = evaluateIn(machine, frame, named);
    if (type?.kind === "object") hinted = specimenOf(machine, type);
    else if (type?.kind === "member" && !nameOf(type).startsWith("?")) hinted = external(`${nameOf(type)}()`);
    return hinted;
  };
}

export function defineClass(machine: Machine, form: ClassExpr): ObjectValue {
  const { frame, run } = machine.now;
  const type = object(
    run,
    machine.siteOf(form),
    form.bases.map((base) => machine.interpreter.evaluate(machine, base)),
  );
  type.open = true;
  type.label = form.name;
  type.class = { form, frame };
  if (form.initializer?.body.length)
    type.class.initializer = Object.assign(withSelf(closureOf(machine, form.initializer), undefined), { owner: type });
  for (const member of form.members) {
    const before = machine.closures.length;
    if (member.value) define(machine, type, member.name, machine.interpreter.evaluate(machine, member.value));
    // A decorator hides the method from `define`, which is what tells a function its owner.
    for (const method of machine.closures.slice(before)) if (method.frame === frame) method.owner ??= type;
    const hint = member.value ? undefined : hintOf(machine, member.annotation, frame);
    if (hint) define(machine, type, member.name, external(`?${member.name}`, machine.siteOf(member), 0, hint));
  }
  return type;
}

/** The class and those above it that the program defines, nearest first. */
export function ancestryOf(type: ObjectValue): ObjectValue[] {
  const ancestry = [type];
  for (const ancestor of ancestry) {
    for (const base of ancestor.bases)
      if (base.kind === "object" && ancestry.length < MAX_ANCESTORS) ancestry.push(base);
  }
  return ancestry;
}

function constructorOf(type: Value): FunctionValue | undefined {
  const constructor = fieldOf(type, "constructor") ?? fieldOf(type, "__init__");
  return constructor?.kind === "function" ? constructor : undefined;
}

function newInstance(machine: Machine, type: ObjectValue, site: Site): ObjectValue {
  return openObject(machine.now.run, site, [type]);
}

function initialize(machine: Machine, instance: ObjectValue, type: ObjectValue, given: Arguments, site: Site): void {
  const ancestry = ancestryOf(type).reverse();
  for (const { class: definition } of ancestry)
    if (definition?.initializer)
      machine.interpreter.invoke(machine, definition.initializer, { args: [] }, site, instance);
  const constructor = constructorOf(type);
  if (constructor) {
    machine.interpreter.invoke(machine, constructor, given, site, instance);
    return;
  }
  // With no constructor it is a record, such as a dataclass: the arguments are its fields.
  const fields = ancestry.flatMap(
    (ancestor) => ancestor.class?.form.members.filter((member) => member.annotation) ?? [],
  );
  given.args.forEach((value, index) => define(machine, instance, fields[index]?.name ?? "message", value));
  for (const [name, value] of given.named ?? []) define(machine, instance, name, value);
  if (given.moreNamed) {
    instance.bases.unshift(given.moreNamed);
    instance.marks |= given.moreNamed.marks;
  }
}

export function construct(machine: Machine, type: ObjectValue, given: Arguments, site: Site): Value {
  const constructor = constructorOf(type);
  const operands = [...given.args, ...(given.named?.values() ?? []), given.moreArgs ?? NIL, given.moreNamed ?? NIL];
  const affordable = !constructor || admit(machine, undefined, constructor, operands, site);
  // An instance that is not worth building borrows the specimen's fields, so that calls on them still link.
  if (!affordable) return openObject(machine.now.run, site, [specimenOf(machine, type) ?? type]);
  const instance = newInstance(machine, type, site);
  const build = (): void => initialize(machine, instance, type, given, site);
  if (constructor) charged(machine, constructor, build);
  else build();
  return instance;
}

/** `super`: the parent class's members, bound to the current receiver. Calling it runs the parent's constructor. */
export function superOf(machine: Machine, site: Site): Value {
  let { frame } = machine.now;
  while (!frame.form.self && frame.closure) ({ frame } = frame.closure);
  const self = frame.form.self && frame.slots[frame.form.self.slot];
  const parents = frame.closure?.owner?.bases ?? [];
  const provide = (name: string): Value | undefined => {
    if (name.startsWith("__call") && frame.file.language === "python") return undefined;
    const found = parents
      .map((parent) => fieldOf(parent, name === "__call" ? "constructor" : name))
      .find((value) => value);
    const method = found && candidatesOf(found)[0];
    return method?.kind === "function" && self?.kind !== "lazy" ? withSelf(method, self) : method;
  };
  // What no parent of the program's own defines is a library's.
  const inherited = parents.flatMap((parent) =>
    parent.kind === "object" ? ancestryOf(parent).flatMap(({ bases }) => bases) : [parent],
  );
  const libraries = inherited.filter(({ kind }) => kind !== "object");
  return Object.assign(openObject(machine.now.run, site, libraries), { label: "super", provide });
}

/** The receiver of a method that is run with no call to go by. */
export function unknownSelf(machine: Machine, { owner }: FunctionValue): Value | undefined {
  return owner?.class ? specimenOf(machine, owner) : owner;
}

/** Arguments of which nothing is known but their annotations. */
export function unknownArguments(machine: Machine, target: FunctionValue): Arguments {
  const args = target.form.params.map((param, position) => {
    const { name } = param.variable;
    const self = position === 0 && name === "self" ? target.owner : undefined;
    return (
      self ?? external(`?${name}`, siteOf(target.site.file, param), 0, hintOf(machine, param.annotation, target.frame))
    );
  });
  return { args };
}
