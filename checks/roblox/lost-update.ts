import { isInput, standingAt } from "../../src/analysis/index.js";
import type { Rule } from "../rule.js";
import { isFixed } from "./data/formats.js";
import { roundTripsOf, sampleOf } from "./data/loads.js";
import { accessesOf, type Access } from "./data/stores.js";
import { headOf } from "./data/values.js";

/** A player's own key is written by the one server that they are on. */
function isShared({ key, opened, call }: Access): boolean {
  return (
    (isInput(key) && !standingAt(call)) || (isFixed(key) && (opened?.args ?? []).every(isFixed) && opened !== undefined)
  );
}

const STORE = 'local store = game:GetService("DataStoreService"):GetDataStore("Totals")\n\n';
export const lostUpdate: Rule = {
  id: "roblox/lost-update",
  category: "datastore",
  severity: "medium",
  title: "A key that servers share is read and then overwritten",
  invariant: "A key that several servers write is changed with `UpdateAsync`.",
  surfaces: ["datastores"],
  platform: "roblox",
  reference: {
    risk: "Between one server's `GetAsync` and its `SetAsync`, another can write the same key. That write is lost: a sale, a vote, an item in stock.",
    file: "Totals.luau",
    wrong: `${STORE}return function(amount)\n\tstore:SetAsync("Donated", (store:GetAsync("Donated") or 0) + amount)\nend\n`,
    right: `${STORE}return function(amount)\n\tstore:UpdateAsync("Donated", function(total)\n\t\treturn (total or 0) + amount\n\tend)\nend\n`,
    limits: "Only fixed keys, and keys that a client names, count as shared. It does not check session locking.",
  },
  *checkRuns(analysis) {
    const accesses = accessesOf(analysis);
    for (const load of sampleOf(accesses.filter((access) => access.mode === "read" && isShared(access)))) {
      const save = roundTripsOf(load, accesses)[0]?.save;
      if (!save) continue;
      const at = headOf(save.call.site);
      yield {
        at,
        run: save.call.run,
        message: `\`${save.call.method}\` replaces a key that other servers also write, with a value based on an earlier \`GetAsync\`.`,
        trace: [
          { at: headOf(load.call.site), note: "reads the key" },
          { at, note: "overwrites it, whatever has been written since" },
        ],
        impact: "Changes made on other servers are lost, which can also bring back something that was spent.",
        reproduction: "Run this on two servers at once.\nOnly the later server's change is stored.",
        fix: "Make the change inside `UpdateAsync`, from the value that it passes in.",
      };
    }
  },
};
