import { gameOf, misusesIn } from "../../src/analysis/index.js";
import type { Rule } from "../rule.js";
import { sourceOf } from "../trace.js";
import { callFor, describeRequest, located, reproduction, worstOfEach } from "./economy/requests.js";

export const unverifiedInstance: Rule = {
  id: "roblox/unverified-instance",
  category: "remote-validation",
  severity: "high",
  title: "The server acts on any instance that a client names",
  invariant: "An instance from a client is proved to be the caller's, or in reach, before it is changed.",
  surfaces: ["remotes"],
  platform: "roblox",
  reference: {
    risk: "A client can pass any instance that it can see: the map, another player's character, another player's base.",
    file: "Build.server.luau",
    wrong: "Demolish.OnServerEvent:Connect(function(player, part)\n\tpart:Destroy()\nend)\n",
    right:
      "Demolish.OnServerEvent:Connect(function(player, part)\n\tif part:IsDescendantOf(workspace.Plots[player.Name]) then\n\t\tpart:Destroy()\n\tend\nend)\n",
    limits: "Any comparison or lookup of the instance counts as a check, except one of its type or class.",
  },
  *checkRuns(analysis) {
    const misuses = gameOf(analysis).entries("remote").flatMap(misusesIn);
    for (const {
      effect: { event },
      flow,
      severity,
      does,
    } of worstOfEach(misuses, ({ effect, flow }) => `${flow.input.id} ${effect.request.join()}`))
      yield {
        ...located(event, `${does} it`, flow),
        severity,
        message: `The client picks \`${sourceOf(flow, event)}\`, and ${describeRequest(event)} ${does} it with no check of its owner, place or distance.`,
        impact: "Any player can do this to the map, or to what belongs to another player.",
        reproduction: reproduction(event.site, callFor(event, flow, "someoneElses"), `the server ${does} it`),
        fix: "Check that it is an instance, and that it lies in something of the caller's or within their reach.",
        regressionTest: "Call the handler with another player's object, and assert that it is untouched.",
      };
  },
};
