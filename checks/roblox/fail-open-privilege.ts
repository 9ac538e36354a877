import { describe, openingsIn } from "../../src/analysis/index.js";
import { asked, gameRule, named, quoted, shown } from "./economy/exploit.js";

const kick = (test: string): string => `Kick.OnServerEvent:Connect(function(player, target)
	local ok, rank = pcall(player.GetRankInGroup, player, 1234)
	if ${test} then
		target:Kick()
	end
end)
`;

export const failOpenPrivilege = gameRule({
  id: "roblox/fail-open-privilege",
  category: "remote-authorization",
  title: "A check of the caller passes when it fails",
  invariant: "A privilege that cannot be established is refused.",
  impact:
    "Any player has the right for as long as the lookup fails, and can often make it fail by using up its budget.",
  reference: {
    risk: "Lookups of groups and passes throw when Roblox is slow or their budget is spent. A check that then says yes lets everyone in.",
    file: "Staff.server.luau",
    wrong: kick("not ok or rank >= 200"),
    right: kick("ok and rank >= 200"),
    limits: "It knows two fallbacks: a caught error, and a missing record of the caller's rank.",
  },
  find: (entry) =>
    openingsIn(entry).map(({ effect, privilege, fallback }) => {
      const when =
        fallback.sense === "failure" ? "the lookup fails" : `${quoted(describe(fallback.atom.left))} is missing`;
      return {
        effect,
        exploit: `Any player can ${effect.slot ? `change ${named(effect)}` : effect.name} while ${when}`,
        because: `${asked(privilege)} is then not needed`,
        evidence: shown(fallback, "where this fails, the caller is let by"),
        as: `a player with no rights, while ${when}`,
        fix: `Refuse when ${when}.`,
      };
    }),
});
