import type { ClassExpr, Expr, Variable } from "../../languages/form.js";
import { walk } from "../../languages/walk.js";
import type { Site } from "../source-file.js";
import { exportOf, importedPath, lastPart, outlineOf, type Outline } from "./definitions.js";
import { evaluate } from "./read-expressions.js";
import type { Reading } from "./reading.js";
import { called, member, term, unknown, type Term } from "./terms.js";

const MAX_REEXPORTS = 4;
const RECEIVERS = new Set(["self", "this", "cls"]);

/** The value of a top-level declaration. What is not a constant or a function is known by its name alone. */
function declared(reading: Reading, { file }: Outline, expr: Expr, opaque: Term): Term {
  let value = reading.constants.get(expr);
  if (!value) {
    reading.constants.set(expr, opaque);
    const held = reading.aside(file, () => evaluate(reading, expr));
    const known =
      held.value !== undefined || Boolean(held.text ?? held.items?.length ?? held.definition ?? held.module);
    value = known
      ? held
      : { ...opaque, fields: held.fields?.size ? held.fields : undefined, via: held.via, parts: [held] };
    reading.constants.set(expr, value);
  }
  if (value.items?.length) {
    reading.profile.lists.set(opaque.tip, opaque.site);
    reading.speak(opaque.tip);
  }
  return called(opaque.tip, value);
}

function exported(reading: Reading, path: string | undefined, name: string, opaque: Term, hops = 0): Term {
  const outline = path === undefined || hops > MAX_REEXPORTS ? undefined : outlineOf(reading.program, path);
  const expr = outline && exportOf(outline, name);
  if (outline && expr) return declared(reading, outline, expr, opaque);
  const variable = outline?.module.exports.get(name);
  const passedOn = variable && outline?.imports.get(variable);
  if (!outline || !passedOn?.name) return opaque;
  return exported(
    reading,
    importedPath(reading.program, outline.file, passedOn.specifier),
    passedOn.name,
    opaque,
    hops + 1,
  );
}

export function readVariable(reading: Reading, variable: Variable, site: Site): Term {
  const held = variable.shared ? undefined : reading.variables.get(variable);
  if (held && (variable.depth > 0 || variable.reassigned || !variable.name)) return called(variable.name, held);
  const opaque = unknown(variable.name, site, reading.plan.oldNames.get(variable));
  const outline = outlineOf(reading.program, site.file.path);
  const [expr, imported] = [outline?.values.get(variable), outline?.imports.get(variable)];
  if (outline && expr) return declared(reading, outline, expr, opaque);
  if (!imported) return held ? called(variable.name, held) : opaque;
  const path = importedPath(reading.program, site.file, imported.specifier);
  const name = imported.name === "default" ? undefined : imported.name;
  const origin = name ?? imported.specifier.replace(/^node:/, "");
  const library = reading.safeguarded(
    term(origin, site, [], {
      tip: name ?? variable.name,
      names: [variable.name, origin, imported.specifier],
      operator: "name",
    }),
    imported.specifier,
    "name",
    site,
  );
  if (path === undefined) return library;
  return imported.name === undefined ? { ...library, module: path } : exported(reading, path, imported.name, library);
}

function classMember({ module }: Outline, site: Site, name: string): Expr | undefined {
  let owner: ClassExpr | undefined;
  walk(module.main, (node) => {
    const surrounds = node.start <= site.start && site.end <= node.end;
    if (surrounds && node.kind === "class") owner = node;
    return node.kind !== "function" || node === module.main;
  });
  return owner?.members.find((entry) => entry.name === name)?.value;
}

export function readMember(reading: Reading, object: Term, name: string, site: Site): Term {
  const plain = member(object, name, site);
  if (object.module !== undefined) return exported(reading, object.module, name, plain);
  const outline =
    object.operator === "name" && !plain.definition ? outlineOf(reading.program, site.file.path) : undefined;
  if (!outline) return plain;
  const isReceiver = RECEIVERS.has(object.tip);
  const owner = isReceiver
    ? reading.frame.form.name.slice(0, -lastPart(reading.frame.form.name).length - 1)
    : object.tip;
  const expr = outline.members.get(`${owner}.${name}`) ?? (isReceiver ? classMember(outline, site, name) : undefined);
  const value = expr && declared(reading, outline, expr, plain);
  // A member that starts as 0 or false is state, and is changed later.
  return value && (value.value ?? value.items?.length ?? value.definition) ? value : plain;
}
