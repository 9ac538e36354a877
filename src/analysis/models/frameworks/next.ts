import type { FunctionExpr, Module } from "../../../languages/form.js";
import type { Machine } from "../../flow/machine.js";
import type { Model } from "../../flow/model.js";
import { loadModule } from "../../flow/modules.js";
import { fieldOf, functionsOf, nameOf, stringOf } from "../../flow/resolve.js";
import { input, isNil, NIL } from "../../flow/values.js";
import { foldersAbove, joinPath } from "../../linking/paths.js";
import { textIn } from "../../outline.js";
import type { Program } from "../../program.js";
import { functionsIn } from "../../symbols.js";
import { leading, recordOf } from "../arguments.js";
import { only, rows } from "../call-rows.js";
import { itemsOf, optionOf } from "../literals.js";
import { addressOf, EXPORTED_VERBS, exportedAs, scriptAt } from "../routing/files.js";
import { isHandler } from "../routing/methods.js";
import { covers } from "../routing/paths.js";
import { contextOf, requestOf, requestPart } from "../routing/request.js";
import { untilReturn, type Hand, type Outcome } from "../routing/steps.js";
import { addRoute, addUse, emptyHandler, newRouter, type Route, type Router } from "../routing/tree.js";
import { requestAndResponse } from "./express.js";
import { isProcedure } from "./trpc.js";

/** Next.js: route handlers, API pages, pages, server actions, and the middleware before them. */

const HANDLER = /^(?:.*?\/)?app\/(.*\/)?route\.[cm]?[jt]sx?$/;
const PAGE = /^(?:.*?\/)?app\/(.*\/)?page\.[jt]sx?$/;
const OLD_PAGE = /^(?:.*?\/)?pages\/(.*)\.[jt]sx?$/;
const MIDDLEWARE = /(?:^|\/)(?:middleware|proxy)\.[jt]s$/;

const says = ({ body }: FunctionExpr, directive: string): boolean =>
  body.some((statement) => statement.kind === "evaluate" && textIn(statement.value) === directive);

const hasRoutes = (program: Program): Set<string> =>
  new Set(
    program.paths.flatMap((path) =>
      HANDLER.test(path) || PAGE.test(path) || /pages\/(?:api\/|_app\.)/.test(path)
        ? (/^(.*?)\/?(?<![^/])(?:app|pages)\//.exec(path)?.[1] ?? [])
        : [],
    ),
  );

/** It lies beside the `app` or `pages` folder. */
function middlewareFor(program: Program, path: string): string | undefined {
  const folder = foldersAbove(path).find((above) => program.once(hasRoutes).has(above));
  return folder === undefined
    ? undefined
    : scriptAt(program, joinPath(folder, "middleware"), joinPath(folder, "proxy"));
}

/** A matcher is a path with `:name*` variables and groups of a regular expression. Only its literal pieces are compared. */
function matches(matcher: string, path: string): boolean {
  const excluded = /^(.*?)\(\(\?!(.*)\)\.[*+]\)/.exec(matcher);
  if (excluded) {
    const [, start = "", list = ""] = excluded;
    const rest = path.slice(start.length);
    const isLeftOut = (one: string): boolean => (one.endsWith("$") ? rest === one.slice(0, -1) : rest.startsWith(one));
    return path.startsWith(start) && !list.split("|").some((one) => /^[\w_./-]+\$?$/.test(one) && isLeftOut(one));
  }
  const group = /\(([\w|/-]+)\)/.exec(matcher);
  if (group) return (group[1] ?? "").split("|").some((one) => matches(matcher.replace(group[0], one), path));
  const open = /\/?(?::\w+[*+]|\(\.[*+]\))$/.exec(matcher);
  return covers(matcher.slice(0, open?.index), path, !open);
}

const goesOn = ({ value }: Outcome): boolean =>
  isNil(value) || !/(?:Response\.(?:redirect|json|error)|Response)\(\)$/.test(nameOf(value));

const withParams: Hand = (machine, target) => {
  const { site } = target;
  return leading(machine, target, requestOf(machine, site), contextOf(machine, site, "params"));
};

function routerFor(machine: Machine, path: string): Router {
  const router = newRouter(machine, undefined, "scoped");
  const file = middlewareFor(machine.program, path);
  const found = file && ["middleware", "proxy", "default"].map((name) => exportedAs(machine, file, name)).find(Boolean);
  if (!file || !found) return router;
  const matcher = optionOf(fieldOf(loadModule(machine, file), "config"), "matcher");
  const matchers = [matcher, ...itemsOf(matcher)].flatMap((one) => stringOf(optionOf(one, "source") ?? one) ?? []);
  // An action can be posted to any page, so only middleware that sees every request stands before it.
  const applies = (verb: string, address: string): boolean =>
    !matcher || (verb !== "ACTION" && matchers.some((one) => matches(one, address)));
  const step = { value: found.handler, site: found.site, pass: untilReturn(withParams, goesOn) };
  addUse(machine, router, { step, applies, alone: file === path && isHandler(found.handler) ? withParams : undefined });
  return router;
}

/** The caller chooses every argument of an action. */
const actionArguments: Hand = (machine, { form, site }) => ({
  args: form.params.map((_, index) =>
    index === 0 ? requestPart(machine, "body", site) : input("http", site, "request.body"),
  ),
  moreArgs: form.params.some(({ rest }) => rest) ? input("http", site, "request.body") : undefined,
});

const pageProps: Hand = (machine, { site }) => {
  const [params, searchParams] = [requestPart(machine, "params", site), requestPart(machine, "query", site)];
  return { args: [recordOf(machine, "?props", site, { params, searchParams })] };
};

const serverProps: Hand = (machine, { site }) => ({ args: [contextOf(machine, site, "params query")] });

type Export = readonly [name: string, verb: string, path: string, hand: Hand];

/** A page is a way in only if it runs on the server and takes something from the request. */
function servedExports(path: string, { main, exports }: Module): Export[] {
  const folder = HANDLER.exec(path) ?? PAGE.exec(path);
  const address = addressOf(folder ? (folder[1] ?? "") : (OLD_PAGE.exec(path)?.[1] ?? ""));
  if (says(main, "use server")) return [...exports.keys()].map((name) => [name, "ACTION", name, actionArguments]);
  if (HANDLER.test(path)) return EXPORTED_VERBS.map((verb) => [verb, verb, address, withParams]);
  if (PAGE.test(path)) return says(main, "use client") ? [] : [["default", "GET", address, pageProps]];
  if (!OLD_PAGE.test(path)) return [];
  if (/^\/api(?:\/|$)/.test(address)) return [["default", "ALL", address, requestAndResponse]];
  return exports.has("getServerSideProps") ? [["getServerSideProps", "GET", address, serverProps]] : [];
}

const inlineActions = (module: Module): FunctionExpr[] =>
  functionsIn(module).filter((form) => says(form, "use server"));
const isServed = (path: string, module: Module): boolean =>
  servedExports(path, module).length > 0 || inlineActions(module).length > 0;

function servedRoots(machine: Machine): { path: string; module: Module; add: (route: Route) => void }[] {
  return [...machine.roots].flatMap((path) => {
    const module = machine.program.module(path);
    if (!module || !(isServed(path, module) || middlewareFor(machine.program, path) === path)) return [];
    const router = routerFor(machine, path);
    return [
      {
        path,
        module,
        add: (route) => {
          addRoute(machine, router, route);
        },
      },
    ];
  });
}

export const nextModel: Model = {
  platform: "host",
  serves: (path) =>
    (HANDLER.test(path) || /(?:^|\/)pages\/api\//.test(path)) &&
    !/\.(?:test|spec)\.|__tests__|^(?:tests?|e2e|fixtures)\//.test(path),
  startsFrom: ({ program, path, module }) =>
    isServed(path, module) || (MIDDLEWARE.test(path) && middlewareFor(program, path) === path),
  impliedImports(program, path) {
    const middleware = program.once(hasRoutes).size > 0 ? middlewareFor(program, path) : undefined;
    if (middleware && HANDLER.test(path)) return [middleware];
    // Parsing every file would cost more than the rest of a review.
    const mayServe = PAGE.test(path) || OLD_PAGE.test(path) || program.file(path)?.text.includes("use server");
    const module = middleware && mayServe ? program.module(path) : undefined;
    return middleware && module && isServed(path, module) ? [middleware] : [];
  },
  calls: rows(
    "headers cookies",
    only(["next/headers"], ({ method, site, run }, machine) =>
      run.entry ? requestPart(machine, method, site) : undefined,
    ),
  ),
  onExports(machine) {
    for (const { path, module, add } of servedRoots(machine)) {
      for (const [name, verb, address, hand] of servedExports(path, module)) {
        const found = exportedAs(machine, path, name);
        // A library's handler, such as NextAuth's, is a route all the same.
        if (found && hand === withParams && !isHandler(found.handler))
          add({ ...found, handler: emptyHandler(machine, found.site), verb, path: address, hand });
        const isIdle =
          hand === pageProps &&
          functionsOf(found?.handler ?? NIL).every(({ form }) => form.params.length === 0 && !form.async);
        if (found && isHandler(found.handler) && !isIdle && !isProcedure(machine, found.handler))
          add({ ...found, verb, path: address, hand });
      }
    }
  },
  // An inline action is made only when its component has run.
  onLoaded(machine) {
    for (const { module, add } of servedRoots(machine)) {
      const inline = new Set(says(module.main, "use server") ? [] : inlineActions(module));
      for (const handler of machine.made.filter(({ form }) => inline.delete(form)))
        add({ verb: "ACTION", path: handler.form.name, site: handler.site, handler, hand: actionArguments });
    }
  },
};
