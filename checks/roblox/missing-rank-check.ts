import { straysIn } from "../../src/analysis/index.js";
import { placeOf } from "../access/words.js";
import { asked, gameRule, named, requestIn } from "./economy/exploit.js";

const MAX_NAMED = 3;
const CHECK = "\tif player:GetRankInGroup(1234) < 200 then\n\t\treturn\n\tend\n";
const command = (name: string, check: string): string =>
  `Set${name}.OnServerEvent:Connect(function(player, on)\n${check}\tworkspace:SetAttribute("${name}", on == true)\nend)\n`;
const PEERS = command("Night", CHECK) + command("Storm", CHECK);

export const missingRankCheck = gameRule({
  id: "roblox/missing-rank-check",
  category: "remote-authorization",
  title: "A command skips the rank test that its siblings make",
  invariant: "Commands of one kind ask the same of their caller.",
  impact: "A player can use a command that is meant for those above them.",
  reference: {
    risk: "A new command is written beside the old ones, and the one line that guards them is left out.",
    file: "Commands.server.luau",
    wrong: PEERS + command("DoubleLoot", ""),
    right: PEERS + command("DoubleLoot", CHECK),
    limits:
      "Siblings are the commands of one remote or one script, and those that set the same thing. Three in four must agree.",
  },
  find: (entry, map) =>
    straysIn(entry, map).map(({ effect, peers, test, isOfRank }) => {
      const shown = peers.slice(0, MAX_NAMED);
      const action = effect.slot ? `change ${named(effect)}` : effect.name;
      return {
        effect,
        exploit: isOfRank ? `A junior member of staff can ${action} who outrank them` : `Any player can ${action}`,
        because: `nothing requires ${asked(test)}, unlike in ${new Intl.ListFormat("en-GB").format(shown.map((peer) => requestIn(peer.effect)))}`,
        evidence: shown.map((peer) => ({ at: placeOf(peer), note: "a sibling has the test" })),
        as: isOfRank ? "a moderator who names an owner" : "a player with no rights",
        fix: `Require ${asked(test)} here too.`,
      };
    }),
});
