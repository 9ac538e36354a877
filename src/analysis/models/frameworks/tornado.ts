import type { Model } from "../../flow/model.js";
import { NIL } from "../../flow/values.js";
import { argumentOf, itemsOf, resolved } from "../literals.js";
import { pathOf } from "../routing/paths.js";
import { tableModel } from "../routing/python.js";
import { addView } from "../routing/views.js";
import { falcon } from "./falcon.js";

/** `Application([(pattern, Handler), url(pattern, Handler)])` */
export const tornadoModel: Model = tableModel(falcon, /^tornado\b/, {
  Application(call, routing) {
    for (const row of itemsOf(argumentOf(call, 0, "handlers")).map((item) => resolved(item))) {
      const [path, handler] = row.kind === "result" ? row.call.args : itemsOf(row);
      if (handler) addView(routing, { verb: "ALL", path: pathOf(path), site: row.site ?? call.site, handler });
    }
    return NIL;
  },
});
