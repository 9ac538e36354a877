import { unknownArguments } from "../../flow/classes.js";
import type { Machine } from "../../flow/machine.js";
import { nameOf } from "../../flow/resolve.js";
import type { Arguments } from "../../flow/run.js";
import { input, NIL, type FunctionValue, type Value } from "../../flow/values.js";
import { textOf, type Site } from "../../source-file.js";
import { declarationOf, declaredShapeOf, type Declaration } from "./python.js";
import { proveShape, type Shape } from "./shape.js";

/** Python's frameworks read a handler's signature to learn what the caller supplies. */

/** Types and markers of parameters that the framework fills in. */
const SUPPLIED_TYPE =
  /(?:Context|ContextWrapper|Request|Response|WebSocket|BackgroundTasks|Agent|ToolRuntime|RunnableConfig)\b/;
const SUPPLIED_MARKER = /\.(?:Depends|Security|Current\w+|Injected\w+)\b/;
const SUPPLIED_NAME = /^(?:ctx|self|cls|tool_context|run_manager)$/;

export interface Parameter {
  readonly name: string;
  readonly site: Site;
  readonly declaration: Declaration;
  /** Absent where the framework, not the caller, supplies it. */
  readonly shape?: Shape;
}

export function parametersOf(machine: Machine, { form, frame }: FunctionValue): Parameter[] {
  return form.params.flatMap((param): Parameter[] => {
    if (param.rest) return [];
    const { name } = param.variable;
    const declaration = declarationOf(machine, frame, param, param.annotation, param.fallback);
    const { site, type, extras } = declaration;
    // The program's own `SearchRequest` is a schema; only a library's `Request` is supplied.
    const suppliedType =
      param.annotation &&
      type?.kind !== "object" &&
      SUPPLIED_TYPE.test(
        textOf({ ...site, start: param.annotation.start, end: param.annotation.end }).split("[")[0] ?? "",
      );
    const supplied =
      SUPPLIED_NAME.test(name) || suppliedType || extras.some((extra) => SUPPLIED_MARKER.test(nameOf(extra)));
    return [{ name, site, declaration, shape: supplied ? undefined : declaredShapeOf(machine, declaration) }];
  });
}

export function shapeOfParameters(parameters: readonly Parameter[], site: Site): Shape {
  return {
    type: "object",
    site,
    fields: new Map(parameters.flatMap(({ name, shape }) => (shape ? [[name, shape]] : []))),
  };
}

/** Keyword arguments for `target`: input for each field of `shape`, and for other parameters what `supply` gives. */
export function bindKeywords(
  machine: Machine,
  target: FunctionValue,
  origin: string,
  { fields }: Shape,
  enforced: boolean,
  supply: ReadonlyMap<string, Value> = new Map(),
): Arguments {
  const unknown = unknownArguments(machine, target).args;
  const named = new Map<string, Value>();
  target.form.params.forEach(({ variable: { name }, rest, start, end }, position) => {
    if (rest) return;
    const site = { ...target.site, start, end };
    const shape = fields?.get(name);
    const value = shape ? input(origin, site, name) : (supply.get(name) ?? unknown[position] ?? NIL);
    if (shape && enforced) proveShape(machine, value, shape, site);
    named.set(name, value);
  });
  const takesAny = !enforced && target.form.params.some(({ rest }) => rest === "fields");
  return { args: [], named, moreNamed: takesAny ? input(origin, target.site) : undefined };
}
