import { gameOf, powersIn } from "../../src/analysis/index.js";
import type { Rule } from "../rule.js";
import { callFor, describeRequest, located, oncePerRequest, reproduction } from "./economy/requests.js";

export const unauthorizedRemote: Rule = {
  id: "roblox/unauthorized-remote",
  category: "remote-authorization",
  severity: "critical",
  title: "Any player can use a privileged remote",
  invariant: "A remote that acts on other players or on the whole server checks, on the server, who is calling.",
  surfaces: ["remotes"],
  platform: "roblox",
  reference: {
    risk:
      "Hiding an admin panel hides nothing: every client can fire its remotes. The only identity that can be trusted " +
      "is the player whom Roblox passes to the handler, never one among the arguments.",
    file: "Admin.server.luau",
    wrong: "KickPlayer.OnServerEvent:Connect(function(player, target)\n\ttarget:Kick()\nend)\n",
    right:
      "local ADMINS = { 1234 }\nKickPlayer.OnServerEvent:Connect(function(player, target)\n\tif table.find(ADMINS, player.UserId) then\n\t\ttarget:Kick()\n\tend\nend)\n",
    limits:
      "It sees that the caller's identity, rank or role is tested, not that the right people pass. A command that " +
      "acts only on the caller is known to be for staff by its name alone.",
  },
  *checkRuns(analysis) {
    for (const entry of gameOf(analysis).entries("remote", "chat"))
      for (const {
        effect: { event },
        severity,
        can,
      } of oncePerRequest(powersIn(entry)))
        yield {
          ...located(event, "acts with no check of the caller"),
          severity,
          message: `Any player can ${can} through ${describeRequest(event)}: the server never checks who is calling.`,
          impact: `A player with no rights can ${can}.`,
          reproduction: reproduction(event.site, callFor(event), "run as an ordinary player, it is obeyed"),
          fix: "Act on the player that Roblox passes to the handler, or check on the server that this player has the right.",
          regressionTest: "Call the handler as a player with no rights, and assert that nothing changes.",
        };
  },
};
