import type { CustomModels, Settings } from "../../settings/settings.js";
import type { Model } from "../flow/model.js";
import { contentModels } from "./content.js";
import { customModel } from "./custom.js";
import { decoratorsModel } from "./decorators.js";
import { aiohttp, aiohttpModel } from "./frameworks/aiohttp.js";
import { botsModel } from "./frameworks/bots.js";
import { bottle } from "./frameworks/bottle.js";
import { cherrypyModel } from "./frameworks/cherrypy.js";
import { django, djangoModel } from "./frameworks/django.js";
import { djangoSerializersModel } from "./frameworks/django-serializers.js";
import { djangoViewsModel } from "./frameworks/django-views.js";
import { elysia } from "./frameworks/elysia.js";
import { express } from "./frameworks/express.js";
import { falcon } from "./frameworks/falcon.js";
import { fastapi, starletteModel } from "./frameworks/fastapi.js";
import { fastify } from "./frameworks/fastify.js";
import { fileRoutesModel } from "./frameworks/file-routes.js";
import { flask } from "./frameworks/flask.js";
import { graphqlModel } from "./frameworks/graphql.js";
import { h3Model } from "./frameworks/h3.js";
import { hapi } from "./frameworks/hapi.js";
import { hono } from "./frameworks/hono.js";
import { koa } from "./frameworks/koa.js";
import { litestar, litestarModel } from "./frameworks/litestar.js";
import { nestModel } from "./frameworks/nest.js";
import { nextModel } from "./frameworks/next.js";
import { ninja } from "./frameworks/ninja.js";
import { nodeModel } from "./frameworks/node.js";
import { tablesModel } from "./frameworks/route-tables.js";
import { sanic } from "./frameworks/sanic.js";
import { pythonSockets, socketServer, socketsModel } from "./frameworks/sockets.js";
import { tornadoModel } from "./frameworks/tornado.js";
import { trpcModel } from "./frameworks/trpc.js";
import { otherModel } from "./frameworks/unknown-handlers.js";
import { otherJavaScript, otherPython, unknownJavaScript } from "./frameworks/unknown-routers.js";
import { refusalsModel } from "./refusals.js";
import { validatorsModel } from "./routing/express-validator.js";
import { routersModel } from "./routing/model.js";
import { requestModel } from "./routing/request.js";
import { parsingModel } from "./schemas/parsing.js";
import { subclassesModel } from "./subclasses.js";
import { containmentModel } from "./text/containment.js";
import { locationsModel } from "./text/locations.js";
import { textChecksModel } from "./text/text-checks.js";
import { dispatchModel } from "./tools/dispatch.js";
import { exportedToolsModel } from "./tools/exported.js";
import { lookupModel } from "./tools/lookup.js";
import { pythonToolsModel } from "./tools/python.js";
import { typescriptToolsModel } from "./tools/typescript.js";

const JAVASCRIPT = [express, fastify, hono, koa, hapi, elysia, socketServer, unknownJavaScript, otherJavaScript];
const PYTHON = [fastapi, flask, django, aiohttp, sanic, bottle, falcon, ninja, litestar, pythonSockets, otherPython];

/** The routers' model comes last, since it turns the tree that the others fill into entry points. */
const routingModels: readonly Model[] = [
  refusalsModel,
  djangoSerializersModel,
  requestModel,
  h3Model,
  nodeModel,
  socketsModel,
  nextModel,
  fileRoutesModel,
  nestModel,
  trpcModel,
  graphqlModel,
  starletteModel,
  djangoModel,
  djangoViewsModel,
  aiohttpModel,
  tornadoModel,
  litestarModel,
  cherrypyModel,
  botsModel,
  otherModel,
  tablesModel,
  routersModel([...JAVASCRIPT, ...PYTHON]),
];

const BUILT_IN: readonly Model[] = [
  parsingModel,
  decoratorsModel,
  typescriptToolsModel,
  pythonToolsModel,
  dispatchModel,
  lookupModel,
  exportedToolsModel,
  validatorsModel,
  ...routingModels,
];

const customModels = new WeakMap<CustomModels, Model>();

/** Where untrusted input enters outside Roblox, and what schemas prove of it. The same objects each time, so that packs share them. */
export function sourceModels({ models }: Settings): readonly Model[] {
  if (models.sources.length + models.validators.length === 0) return BUILT_IN;
  const custom = customModels.get(models) ?? customModel(models);
  customModels.set(models, custom);
  return [custom, ...BUILT_IN];
}

/** What checks prove of a text or a path, and the calls whose result someone else wrote. */
export const textModels: readonly Model[] = [
  textChecksModel,
  locationsModel,
  containmentModel,
  subclassesModel,
  ...contentModels,
];
