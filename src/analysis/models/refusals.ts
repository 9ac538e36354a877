import { assume } from "../flow/branching.js";
import type { CallModel, Model } from "../flow/model.js";
import { NIL } from "../flow/values.js";
import { halt, rows } from "./call-rows.js";

/** The libraries' calls that throw, and so end a request. Without them a refusal would seem to let the caller go on. */

const HALTS =
  /^(?:flask\w*|quart|werkzeug\.exceptions|bottle|falcon|sanic\b.*)\.abort$|^(?:<context>|\?(?:\w+\.)*(?:ctx|context))\.throw$|^@sveltejs\/kit\.(?:error|redirect)$|^next\/navigation\.(?:redirect|permanentRedirect|notFound|forbidden|unauthorized)$|^bottle\.redirect$|^rest_framework\b.*\.permission_denied$/;
const ASSERTS =
  /^(?:assert(?:\/strict)?(?:\.ok)?|(?:tiny-)?invariant|http-assert|(?:<context>|\?(?:\w+\.)*ctx)\.assert)$/;

const refuse: CallModel = (call, machine) => (HALTS.test(call.name) ? halt(call, machine) : undefined);

const assert: CallModel = ({ name, args: [test], site }, machine) => {
  if (!test || !ASSERTS.test(name)) return undefined;
  machine.recordUse("test", test, site);
  machine.now.throws++;
  assume(machine, test, true, site);
  return NIL;
};

export const refusalsModel: Model = {
  platform: "host",
  calls: {
    ...rows("abort throw error redirect permanentRedirect notFound forbidden unauthorized permission_denied", refuse),
    ...rows("assert assert/strict ok invariant tiny-invariant http-assert", assert),
  },
};
