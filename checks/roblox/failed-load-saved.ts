import { constantOf, contains, eventsOf, lineOf, sameSite, type Site } from "../../src/analysis/index.js";
import type { Rule } from "../rule.js";
import { givesUp, marksOutcome, testedBefore } from "./data/load-failures.js";
import { hasFallback, isSafeAfter, keepsDefault, roundTripsOf, sampleOf, type RoundTrip } from "./data/loads.js";
import { accessesOf, storeNameOf, type Access } from "./data/stores.js";
import { headOf } from "./data/values.js";

function losesData({ save, holder }: RoundTrip, load: Access): boolean {
  return holder ? keepsDefault(holder, load) : save.value !== undefined && hasFallback(save.value, save.call, load);
}

/** What is kept is only on or off, as a preference is. */
function isSwitch({ holder }: RoundTrip): boolean {
  const stores = holder ? eventsOf(holder.store.run, "store") : [];
  return stores.some(
    ({ object, key, value }) =>
      object === holder?.store.object && key === holder.store.key && constantOf(value) === true,
  );
}

const example = (
  onFailure: string,
): string => `local store = game:GetService("DataStoreService"):GetDataStore("Players")
local sessions = {}

Players.PlayerAdded:Connect(function(player)
	local ok, data = pcall(store.GetAsync, store, player.UserId)
${onFailure}	sessions[player] = if ok and data then data else { coins = 0 }
end)

Players.PlayerRemoving:Connect(function(player)
	if sessions[player] then
		pcall(store.SetAsync, store, player.UserId, sessions[player])
	end
end)
`;
const LUAU_FIX = 'if not ok then\n\tplayer:Kick("Your data could not be loaded. Please rejoin.")\n\treturn\nend\n';

export const failedLoadSaved: Rule = {
  id: "roblox/failed-load-saved",
  category: "datastore",
  severity: "high",
  title: "A failed load gives defaults, which are then saved",
  invariant: "Data that could not be loaded is never saved over.",
  surfaces: ["datastores"],
  platform: "roblox",
  reference: {
    risk: "Data stores fail now and then. Code that treats a failed read like a new player starts from defaults, and its next save replaces the real progress with them.",
    file: "Data.server.luau",
    wrong: example(""),
    right: example(LUAU_FIX.replace(/^(?=.)/gm, "\t")),
    limits:
      "A kick, an error, or a flag that depends on the load is taken to stop the save. Promise chains are not followed.",
  },
  *checkRuns(analysis) {
    const accesses = accessesOf(analysis);
    const loads = sampleOf(
      accesses.filter(
        ({ mode, family, call }) =>
          (mode === "read" || call.method === "UpdateAsync") && family === "data" && call.protection,
      ),
    );
    const reported: Site[] = [];
    for (const load of loads) {
      const { protection, run, site } = load.call;
      // An update is a load where the game keeps its answer, for another call to save.
      const trips = roundTripsOf(load, accesses).filter(
        ({ holder, save }) => load.mode === "read" || (holder && !sameSite(save.call.site, site)),
      );
      const trip = trips.find(
        (candidate) => losesData(candidate, load) && !isSafeAfter(load, candidate.save, accesses),
      );
      if (!trip) continue;
      // Reads that share a save, a place to be kept or a `pcall` have one fix. A retry helper's `pcall` is not theirs.
      const own = protection && contains(protection, site) ? protection : undefined;
      const parts = [site, own, trip.holder?.store.site, trip.save.call.site].filter((part) => part !== undefined);
      if (parts.some((part) => reported.some((earlier) => sameSite(earlier, part)))) continue;
      const tested = testedBefore(trips);
      // The same load can be seen from several callers, and one of them may hold the defence.
      const twins = loads.filter(({ call }) => sameSite(call.site, site) && call.run.kind !== "entry");
      if ([load, ...twins].some((twin) => givesUp(twin) || marksOutcome(twin, tested, analysis.runs))) continue;
      reported.push(...parts);
      const at = headOf(site);
      const name = storeNameOf(load);
      const saved = trip.save.call.site;
      yield {
        at,
        run,
        severity: isSwitch(trip) ? "medium" : "high",
        message: `If this read${name ? ` of \`${name}\`` : ""} fails, the game carries on with defaults, and the \`${trip.save.call.method}\` at \`${saved.file.path}:${lineOf(saved)}\` then writes them over the real data.`,
        trace: [
          { at, note: "the read can fail" },
          ...(trip.holder ? [{ at: headOf(trip.holder.store.site), note: "defaults stand in for the data" }] : []),
        ],
        impact: "A short data store outage wipes saved data for good.",
        reproduction:
          "Make `GetAsync` throw for a key that has data, and let the game save.\nRead the key again: it holds the defaults.",
        fix: "Tell a failed read from an empty one, and do not save after it: end the session, or set a flag that the save checks.",
        regressionTest: "Load with a store whose `GetAsync` throws, run the save, and assert that nothing is written.",
      };
    }
  },
};
