import { read } from "../../flow/heap.js";
import { invoke } from "../../flow/invoke.js";
import type { CallModel, Model } from "../../flow/model.js";
import { functionsOf, stringOf } from "../../flow/resolve.js";
import { NIL } from "../../flow/values.js";
import { rows } from "../call-rows.js";
import { requestPart } from "../routing/request.js";
import { proveSchema } from "../routing/validation.js";

/** h3's handlers read their event through functions, which Nuxt imports for them. */
function h3Reader(part: string): CallModel {
  return ({ name, method, args: [, second], site, run }, machine) => {
    if (run.entry?.route === undefined || !(name === method || /^(?:h3|#imports|nitro|hono\/cookie)/.test(name)))
      return undefined;
    const value = requestPart(machine, part, site);
    if (!method.includes("Validated"))
      return second && stringOf(second) !== undefined ? read(machine, value, second, site) : value;
    const [own] = functionsOf(second ?? NIL);
    if (own) return invoke(machine, own, { args: [value] }, site);
    proveSchema(
      machine,
      value,
      second?.kind === "member" && stringOf(second.key) === "parse" ? second.object : second,
      site,
    );
    return value;
  };
}

export const h3Model: Model = {
  platform: "host",
  calls: {
    ...rows("readBody readRawBody readFormData readMultipartFormData readValidatedBody", h3Reader("body")),
    ...rows("getQuery getValidatedQuery", h3Reader("query")),
    ...rows("getRouterParam getRouterParams getValidatedRouterParams", h3Reader("params")),
    ...rows("getHeader getHeaders getRequestHeader getRequestHeaders", h3Reader("headers")),
    ...rows("getCookie parseCookies", h3Reader("cookies")),
    getRequestURL: h3Reader("url"),
  },
};
