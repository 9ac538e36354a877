import { flowsInto, gameOf, labelOf, repeatedEntriesIn } from "../../src/analysis/index.js";
import type { Rule } from "../rule.js";
import { callFor, describeRequest, inLanguage, located, oncePerRequest, reproduction } from "./economy/requests.js";

export const repeatedListEntry: Rule = {
  id: "roblox/repeated-list-entry",
  category: "server-authority",
  severity: "high",
  title: "A client's list is not checked for duplicates",
  invariant: "An entry of a client's list counts once.",
  surfaces: ["remotes"],
  platform: "roblox",
  reference: {
    risk: "When each entry is checked by itself, one item can be sold, or one enemy hit, as often as the list names it.",
    file: "Sell.server.luau",
    wrong:
      "Sell.OnServerEvent:Connect(function(player, ids)\n\tlocal data = profiles[player].Data\n\tfor _, id in ids do\n\t\tif data.Pets[id] then\n\t\t\tdata.Coins += 10\n\t\tend\n\tend\n\tfor _, id in ids do\n\t\tdata.Pets[id] = nil\n\tend\nend)\n",
    right:
      "Sell.OnServerEvent:Connect(function(player, ids)\n\tlocal data = profiles[player].Data\n\tfor _, id in ids do\n\t\tif data.Pets[id] then\n\t\t\tdata.Pets[id] = nil\n\t\t\tdata.Coins += 10\n\t\tend\n\tend\nend)\n",
    limits:
      "It looks at currency that is paid and damage that is dealt for each entry, in the handler that gets the list.",
  },
  *checkRuns(analysis) {
    for (const entry of gameOf(analysis).entries("remote"))
      for (const {
        effect: { event, name },
        list,
      } of oncePerRequest(repeatedEntriesIn(entry))) {
        const [flow] = flowsInto(list, event);
        const payload = inLanguage(event.site, "table.create(100, entry)", "new Array(100, entry)");
        yield {
          ...located(event, `changes \`${name}\` for each entry`, flow),
          message: `Each entry of the client's list \`${labelOf(list)}\` changes \`${name}\`, and ${describeRequest(event)} does not refuse the same entry twice.`,
          impact: "One valid entry, repeated, counts as many times as the player likes.",
          reproduction: reproduction(event.site, callFor(event, flow, payload), "every copy passes the check"),
          fix: "Skip entries that were already seen, or use each one up before looking at the next.",
          regressionTest: "Send a list that holds one valid entry twice, and assert that it counts once.",
        };
      }
  },
};
