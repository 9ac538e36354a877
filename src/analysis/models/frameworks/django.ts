import { callValue } from "../../flow/call.js";
import { unknownArguments } from "../../flow/classes.js";
import type { Machine } from "../../flow/machine.js";
import type { Model } from "../../flow/model.js";
import { importModule } from "../../flow/modules.js";
import { fieldOf, functionsOf, nameOf, stringOf } from "../../flow/resolve.js";
import { external, NIL, type Value } from "../../flow/values.js";
import { resolveImport, specifiersOf } from "../../linking/imports.js";
import { outlineOf } from "../../outline.js";
import type { Site } from "../../source-file.js";
import { argumentOf, itemsOf } from "../literals.js";
import { each, forced, routingOf, type Framework, type Method } from "../routing/framework.js";
import { pathOf } from "../routing/paths.js";
import { mountAll, tableModel } from "../routing/python.js";
import { requestOf } from "../routing/request.js";
import { behind, methodOf, returnsNothing, untilNext, untilReturn, type Step } from "../routing/steps.js";
import { addUse, newRouter } from "../routing/tree.js";
import { withVariables } from "../routing/views.js";
import { listedIn, settingsFor } from "./django-settings.js";
import { addDjangoView, addViewSet } from "./django-views.js";

/** Django's URL configuration, and the middleware that its settings list. */

const URLS = /^django\.(?:urls|conf\.urls)/;

const withRequest = withVariables(true);

function middlewareSteps(machine: Machine, { value, site }: { value: Value; site: Site }): Step[] {
  if (value.kind !== "function" && value.kind !== "object") return [{ value, site, pass: behind }];
  const next = external("<next>", site);
  const made = forced(machine, callValue(machine, value, { args: [next] }, site));
  const hooks = ["process_request", "process_view"].flatMap((name) => methodOf(machine, made, name) ?? []);
  const around = functionsOf(made)[0] ?? methodOf(machine, made, "__call__");
  const hand = (running: Machine): { args: Value[] } => ({ args: [requestOf(running, site)] });
  const isNext = ({ method }: { method: string }): boolean => method === "get_response";
  return [
    ...(around ? [{ value: around, site, pass: untilNext({ next, hand, isNext }) }] : []),
    ...hooks.map((hook) => ({
      value: hook,
      site,
      pass: untilReturn(
        (running, target) => ({ args: [...hand(running).args, ...unknownArguments(running, target).args.slice(1)] }),
        returnsNothing,
      ),
    })),
  ];
}

const tidy = (written: string): string => written.replace(/^\^|\$$/g, "");

const path: Method = (call, routing) => {
  const { machine } = routing;
  const given = argumentOf(call, 1, "view");
  if (!given) return undefined;
  const [address, view] = [`/${tidy(pathOf(argumentOf(call, 0, "route")))}`, forced(machine, given)];
  const isMount = routingOf(machine, view) ?? nameOf(view).endsWith(".urls");
  if (isMount) mountAll(routing, view, address);
  else addDjangoView(routing, { verb: "ALL", path: address, site: call.site, handler: view });
  return NIL;
};

const include: Method = ({ args: [given], site }, routing) => {
  const { machine } = routing;
  const first = given && (stringOf(itemsOf(given)[1]) === undefined ? given : itemsOf(given)[0]);
  const dotted = stringOf(first);
  const module = dotted === undefined ? first : importModule(machine, site.file, dotted);
  mountAll(routing, fieldOf(module, "urlpatterns") ?? module, "");
  return NIL;
};

export const django: Framework = {
  language: "python",
  routers: /^rest_framework(?:_nested)?\.routers\.\w*Router\(\)$/,
  order: "scoped",
  hand: withVariables(true, "params"),
  middleware: untilReturn(withRequest, returnsNothing),
  methods: {
    register(call, routing) {
      const viewSet = argumentOf(call, 1, "viewset");
      if (viewSet) addViewSet(routing, `/${tidy(pathOf(argumentOf(call, 0, "prefix")))}`, viewSet, call.site);
      return NIL;
    },
  },
};

export const djangoModel: Model = {
  ...tableModel(django, URLS, { ...each("path re_path url", path), include }),
  // `include("shop.urls")` and the settings name modules that nothing imports.
  impliedImports(program, from) {
    const file = program.file(from);
    const isUrls =
      file?.language === "python" &&
      specifiersOf(program, file).some((name) => /^django\.(?:urls|conf\.urls)|^rest_framework\.routers/.test(name));
    if (!file || !isUrls || !/^urlpatterns$/m.test(outlineOf(program, from)?.words ?? "")) return [];
    const settings = settingsFor(program, from);
    const dottedIn = (one: string | undefined): string[] =>
      (one && outlineOf(program, one)?.words.match(/^\w+(?:\.\w+)+$/gm)) || [];
    const modules = [...dottedIn(from), ...dottedIn(settings).map((name) => name.replace(/\.\w+$/, ""))];
    return [...(settings ? [settings] : []), ...modules.flatMap((name) => resolveImport(program, file, name) ?? [])];
  },
  onModule(exports, machine) {
    const { file } = machine.now.run;
    const patterns = file.language === "python" ? fieldOf(exports, "urlpatterns") : undefined;
    if (!patterns) return;
    const router = newRouter(machine, undefined, "scoped");
    for (const step of listedIn(machine, file.path, "MIDDLEWARE").flatMap((one) => middlewareSteps(machine, one)))
      addUse(machine, router, { step });
    mountAll({ machine, framework: django, router }, patterns, "");
  },
};
