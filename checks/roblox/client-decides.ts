import { claimsIn, gameOf, type Claim } from "../../src/analysis/index.js";
import type { Rule } from "../rule.js";
import { callFor, describeRequest, located, oncePerRequest, reproduction } from "./economy/requests.js";

const UNEARNED = "Any player can have the reward without earning it.";

function wordsFor({ of, flag = "", effect: { name } }: Claim): readonly [that: string, impact: string] {
  const adds = `and adds to \`${name}\``;
  const words = {
    hit: [
      "it hit its target, with no check of distance or line of sight",
      "Any player can hurt anyone from anywhere on the map.",
    ],
    hurt: ["its player was hit", "A client that stays silent takes no damage."],
    won: [`it has succeeded, ${adds}`, UNEARNED],
    flag: [`\`${flag}\` is true, ${adds}`, UNEARNED],
    paid: [`it has paid, ${adds}`, "Any player can have it for nothing."],
    right: [`it is entitled to \`${name}\``, "Any player can give themselves this privilege."],
  } as const;
  return words[of];
}

export const clientDecides: Rule = {
  id: "roblox/client-decides",
  category: "server-authority",
  severity: "high",
  title: "The client decides a hit, a win or a right",
  invariant: "The server decides what was hit, who won and who is entitled.",
  surfaces: ["remotes"],
  platform: "roblox",
  reference: {
    risk: "A client can report any hit or victory, claim any right, and keep quiet about whatever would harm it.",
    file: "Sword.server.luau",
    wrong: "Hit.OnServerEvent:Connect(function(player, target)\n\ttarget.Humanoid:TakeDamage(20)\nend)\n",
    right:
      "Hit.OnServerEvent:Connect(function(player, target)\n\tif player:DistanceFromCharacter(target.PrimaryPart.Position) <= 8 then\n\t\ttarget.Humanoid:TakeDamage(20)\n\tend\nend)\n",
    limits:
      "A win is known by the name of its remote, and a claimed right by the name of its argument. Any test of " +
      "distance, time or the player's progress counts as the server's own evidence.",
  },
  *checkRuns(analysis) {
    for (const claim of gameOf(analysis)
      .entries("remote")
      .flatMap((entry) => oncePerRequest(claimsIn(entry)))) {
      const [{ event }, [that, impact]] = [claim.effect, wordsFor(claim)];
      yield {
        ...located(event, "acts on the client's word"),
        severity: claim.severity,
        message: `Through ${describeRequest(event)} the server takes the client's word that ${that}.`,
        impact,
        reproduction: reproduction(event.site, callFor(event), "believed, whenever the client sends it or does not"),
        fix: "Decide this on the server, from state that the server holds; let the client only ask.",
        regressionTest: "Send the claim when it is not true, and assert that nothing changes.",
      };
    }
  },
};
