import type { CallModel, Model } from "../../flow/model.js";
import { stringOf } from "../../flow/resolve.js";
import { external } from "../../flow/values.js";
import { callsAny, textIn } from "../../outline.js";
import { rows } from "../call-rows.js";
import { forced } from "../routing/framework.js";
import { isHandler } from "../routing/methods.js";
import { addLoneRoute } from "../routing/tree.js";
import { requestAndResponse as hand } from "./express.js";

/** Node's own servers. */

const EVENTS = new Set(["request", "upgrade", "checkContinue"]);

const createServer: CallModel = ({ name, args, site, run }, machine) => {
  if (run.kind === "entry" || !/^http[s2]?\./.test(name)) return undefined;
  const handler = args.map((arg) => forced(machine, arg)).at(-1);
  if (isHandler(handler)) addLoneRoute(machine, { verb: "ALL", path: "*", label: "server", site, handler, hand });
  return external(`${name}()`, site);
};

const listen: CallModel = ({ name, args: [event, handler], site, receiver, run }, machine) => {
  const isServer = /^http[s2]?\.\w*Server\(\)|^\?.*server\.\w+$/i.test(name);
  if (run.kind === "entry" || !isServer || !EVENTS.has(stringOf(event) ?? "") || !isHandler(handler)) return undefined;
  const verb = stringOf(event) === "upgrade" ? "UPGRADE" : "ALL";
  addLoneRoute(machine, { verb, path: "*", label: "server", site, handler, hand });
  return receiver;
};

export const nodeModel: Model = {
  platform: "host",
  startsFrom: (outline) =>
    callsAny(outline, "createServer createSecureServer Server") ||
    ["on", "addListener"].some((name) =>
      outline.calls.get(name)?.some(({ args }) => EVENTS.has(textIn(args[0]?.value) ?? "")),
    ),
  calls: { ...rows("createServer createSecureServer Server", createServer), ...rows("on addListener", listen) },
};
