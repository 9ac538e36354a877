import { gameOf, nameOfSlot, relaysIn, subjectOf } from "../../src/analysis/index.js";
import type { Rule } from "../rule.js";
import { sourceOf, traceTo } from "../trace.js";
import { explainNeeds } from "./economy/needs.js";
import { callFor, describeRequest, located, reproduction, worstOfEach } from "./economy/requests.js";

export const relayedClientValue: Rule = {
  id: "roblox/relayed-client-value",
  category: "server-authority",
  severity: "high",
  title: "A client's value is stored, and trusted later",
  invariant: "A value stays untrusted after it is put in an attribute, a value object or a table.",
  surfaces: ["remotes"],
  platform: "roblox",
  reference: {
    risk: "State on the server looks trustworthy to the code that reads it, even when a remote put a client's value there.",
    file: "Boost.server.luau",
    wrong:
      'SetBoost.OnServerEvent:Connect(function(player, boost)\n\tplayer:SetAttribute("Boost", boost)\nend)\nlocal function pay(player)\n\tplayer.leaderstats.Coins.Value += 10 * player:GetAttribute("Boost")\nend\n',
    right:
      'SetBoost.OnServerEvent:Connect(function(player, boost)\n\tif boost >= 1 and boost <= 2 then\n\t\tplayer:SetAttribute("Boost", boost)\n\tend\nend)\nlocal function pay(player)\n\tplayer.leaderstats.Coins.Value += 10 * player:GetAttribute("Boost")\nend\n',
    limits:
      "It follows numbers, through one relay. Attributes and value objects are matched by name. A value sent through " +
      "a BindableEvent is followed directly, and reported by `roblox/unvalidated-remote`.",
  },
  *checkRuns(analysis) {
    const relays = relaysIn(analysis.runs, gameOf(analysis).entries("remote"));
    for (const {
      deposit: { event },
      flow,
      use,
      missing,
      severity,
    } of worstOfEach(relays, (one) => String(subjectOf(one.flow).id))) {
      const [source, changed] = [sourceOf(flow), `\`${nameOfSlot(use.slot)}\``];
      const { check, payload, impact } = explainNeeds(missing);
      const { trace = [], ...place } = located(event, "the value is stored", flow);
      yield {
        ...place,
        trace: [...trace, ...traceTo(use.event, `it is read back, and changes ${changed}`)],
        // That the reader meets this very value is inferred from where it looks.
        severity: severity === "critical" ? "high" : severity,
        message: `A call of ${describeRequest(event)} stores the client's \`${source}\` with no check for ${check}, and other code trusts it to change ${changed}.`,
        impact,
        reproduction: reproduction(event.site, callFor(event, flow, payload), `later, the value changes ${changed}`),
        fix: "Check the value before storing it, or store a choice from the server's own data.",
        regressionTest: `Send \`${payload}\` as \`${source}\`, run the code that reads it, and assert that ${changed} is as it should be.`,
      };
    }
  },
};
