import type { Model } from "../../src/analysis/flow/model.js";
import { functionsOf, stringOf } from "../../src/analysis/flow/resolve.js";
import { input, NIL } from "../../src/analysis/flow/values.js";
import { rows } from "../../src/analysis/library/rows.js";

export const toolsModel: Model = {
  platform: "host",
  triggers: /\.(?:tool|registerTool|setRequestHandler)\b/,
  calls: rows("tool registerTool setRequestHandler", ({ args, site }, machine) => {
    const handler = args.at(-1);
    if (!handler || functionsOf(handler).length === 0) return undefined;
    machine.addEntry({
      kind: "tool",
      surface: "mcp-tools",
      label: stringOf(args[0]) ?? "",
      site,
      handler,
      bind: (_, target) => ({ args: [input("tool", target.site)] }),
    });
    return NIL;
  }),
};
