import { isGameEntry, isTriggered, racesIn } from "../../src/analysis/index.js";
import { startOf } from "../access/words.js";
import type { Rule } from "../rule.js";
import { named, requestIn } from "./economy/exploit.js";
import { callFor, inLanguage, oncePerRequest, reproduction } from "./economy/requests.js";

export const checkThenYield: Rule = {
  id: "roblox/check-then-yield",
  category: "server-authority",
  severity: "high",
  title: "A yield between a check and its change allows duplication",
  invariant: "Nothing yields between checking what a player has and taking it, unless a lock is held.",
  surfaces: ["remotes"],
  platform: "roblox",
  reference: {
    risk: "While one call waits, the same player's next call runs, and sees the balance or item that the first has not yet taken.",
    file: "Crate.server.luau",
    wrong:
      "Open.OnServerEvent:Connect(function(player)\n\tlocal stats = player.leaderstats\n\tif stats.Keys.Value >= 1 then\n\t\ttask.wait(2)\n\t\tstats.Keys.Value -= 1\n\t\tstats.Gems.Value += 50\n\tend\nend)\n",
    right:
      "Open.OnServerEvent:Connect(function(player)\n\tlocal stats = player.leaderstats\n\tif stats.Keys.Value >= 1 then\n\t\tstats.Keys.Value -= 1\n\t\ttask.wait(2)\n\t\tstats.Gems.Value += 50\n\tend\nend)\n",
    limits:
      "A flag that is tested and set before the yield is a lock, and so is a cooldown that outlasts it. A request to Roblox is taken to last three seconds.",
  },
  *checkEntry(entry) {
    if (!isGameEntry(entry) || !isTriggered(entry)) return;
    for (const { effect, pause } of oncePerRequest(racesIn(entry).map((race) => ({ ...race, effect: race.change })))) {
      const { site } = effect;
      const call = callFor(effect.event);
      const twice = inLanguage(
        site,
        `for _ = 1, 2 do task.spawn(function() ${call} end) end`,
        `for (const _ of $range(1, 2)) task.spawn(() => ${call});`,
      );
      yield {
        at: site,
        identity: effect.request,
        message: `A player can be rewarded twice by calling twice. A call of ${requestIn(effect)} checks ${named(effect)}, yields at \`${pause.name}\`, and only then changes it, with no lock and no second check.`,
        trace: [
          { at: entry.site, note: `${requestIn(effect)} is registered` },
          { at: startOf(entry.handler ?? entry.site), note: "the handler starts" },
          ...effect.via.map((at) => ({ at, note: "it calls on" })),
          { at: pause.site, note: "yields, and other calls run" },
          { at: site, note: `changes ${named(effect)}` },
        ],
        impact: "Calls that overlap all pass the check, so a player is granted several times what they had once.",
        reproduction: reproduction(site, twice, "both calls pass the check before either changes anything"),
        fix: "Make the change before yielding, or hold a lock for the player across the yield.",
        regressionTest: "Start two calls together with enough for one, and assert that only one is granted.",
      };
    }
  },
};
