import { ancestryOf, specimenOf } from "../../flow/classes.js";
import type { Machine } from "../../flow/machine.js";
import type { Model } from "../../flow/model.js";
import { constantOf, fieldOf, functionsOf } from "../../flow/resolve.js";
import { NIL, type ObjectValue, type Value } from "../../flow/values.js";
import { importsAny } from "../../outline.js";
import type { Site } from "../../source-file.js";
import { decoratorsOf, originalOf } from "../decorators.js";
import { entriesOf, resolved } from "../literals.js";
import type { Routing } from "../routing/framework.js";
import { pathOf } from "../routing/paths.js";
import { decoratorSteps } from "../routing/steps.js";
import { addMount, newRouter, type Router } from "../routing/tree.js";
import { addMethod, ANSWERS, classIn, memberNamesOf, withVariables } from "../routing/views.js";
import { falcon } from "./falcon.js";

/** Libraries that publish a tree of objects, as CherryPy does: an attribute is a folder, and an exposed method a page. */

const hand = withVariables(false, "query");

export function isExposed(machine: Machine, value: Value): boolean {
  const isMarked = decoratorsOf(machine, value).some(({ name }) => /\.expose(?:\(\))?$/.test(name));
  return isMarked || constantOf(fieldOf(value, "exposed")) === true;
}

export function addExposed(routing: Routing, type: ObjectValue, prefix: string, presumed: boolean): void {
  const { machine } = routing;
  const isResource = ancestryOf(type).some((ancestor) => isExposed(machine, ancestor));
  for (const name of memberNamesOf(type)) {
    const method = fieldOf(type, name) ?? NIL;
    const answers = name === "list" ? "GET" : ANSWERS.find(([known]) => known === name)?.[1];
    const verb = isResource && answers ? answers : isExposed(machine, method) ? "ALL" : undefined;
    const site = originalOf(method)?.site;
    if (!verb || !site || functionsOf(method).length === 0) continue;
    const last = verb !== "ALL" || name === "index" ? "" : name === "default" ? "*" : name;
    addMethod(routing, { verb, path: `${prefix}/${last}`, site, handler: type, hand, presumed }, type, method);
  }
}

function routerOf(machine: Machine, type: ObjectValue, above: readonly ObjectValue[]): Router {
  const router = newRouter(machine, type.site, "ordered");
  addExposed({ machine, framework: falcon, router }, type, "", false);
  const steps = decoratorSteps(machine, type);
  for (const [name, value] of [specimenOf(machine, type), ...ancestryOf(type)].flatMap(entriesOf)) {
    const child = resolved(value);
    const inner = child.kind === "object" && !child.class ? classIn(child) : undefined;
    if (!inner || !child.site || name.startsWith("_") || above.includes(inner) || above.length > 6) continue;
    addMount(router, {
      router: routerOf(machine, inner, [...above, inner]),
      path: `/${name}`,
      site: child.site,
      steps,
    });
  }
  return router;
}

function publish(machine: Machine, root: Value, path: string, site: Site): void {
  const type = classIn(root);
  if (type) addMount(newRouter(machine, site, "ordered"), { router: routerOf(machine, type, [type]), path, site });
}

export const cherrypyModel: Model = {
  platform: "host",
  startsFrom: (outline) =>
    importsAny(outline, /^cherrypy\b/) && /^(?:quickstart|tree\.mount|Application)$/m.test(outline.words),
  afterCall({ name, args, named, site, run }, machine) {
    if (run.kind === "entry" || !/^cherrypy\.(?:quickstart|tree\.mount|Application(?:\.__init__)?)$/.test(name)) return;
    const [root = named?.get("root"), path = named?.get("script_name")] = args.slice(name.endsWith("__init__") ? 1 : 0);
    if (root) publish(machine, root, pathOf(path).replace(/^\/$/, ""), site);
  },
};
