import {
  CALLER,
  eventsOf,
  flowsInto,
  isInput,
  standingAt,
  stringOf,
  termsOf,
  triggerOf,
} from "../../src/analysis/index.js";
import type { Report, Rule, Severity } from "../rule.js";
import { sourceOf, traceTo } from "../trace.js";
import { formatsOf, isFixed } from "./data/formats.js";
import { holdsLoaded } from "./data/loads.js";
import { locationOf } from "./data/locations.js";
import { accessesOf, overwrites, sameRecord, type Access } from "./data/stores.js";
import { headOf, ingredientsOf, isPlayer } from "./data/values.js";

const IDENTITY = new Set(["Name", "DisplayName", "UserId"]);

const FIX = "Build the key from the player's own `UserId`.";

/** Reading another's record, or adding to it as a mailbox does, is often meant. Replacing it is not. */
function severityOf(access: Access, accesses: readonly Access[]): Severity | undefined {
  const { mode, value, call } = access;
  const holdsSaves = accesses.some(
    (other) =>
      sameRecord(access, other) &&
      !isInput(other.key) &&
      formatsOf(other.key).some((format) => format.includes("{UserId}")),
  );
  const chosenValue = (): boolean => flowsInto(value, call).some(({ proofs }) => !proofs.has("allow-listed"));
  if (mode === "remove" || overwrites(access)) return holdsSaves ? "high" : chosenValue() ? "medium" : undefined;
  if (mode === "session") return "medium";
  return holdsSaves ? "low" : undefined;
}

function chosenByClient(access: Access, accesses: readonly Access[]): Report | undefined {
  const { call, key, opened, mode } = access;
  const { entry } = call.run;
  if (!entry) return undefined;
  const parts = [key, ...(opened?.run === call.run ? opened.args.slice(0, 2) : [])];
  if (parts.some((part) => part && part.marks & CALLER)) return undefined;
  // A key made from a player who is present saves that player's own data.
  const flow = parts
    .flatMap((part) => flowsInto(part, call))
    .find(
      ({ proofs, steps }) =>
        !proofs.has("allow-listed") &&
        !steps.some(
          (step) => step.kind === "member" && step.object.kind !== "input" && stringOf(step.key) === "UserId",
        ) &&
        !proofs.has("Instance"),
    );
  const severity = flow && severityOf(access, accesses);
  if (!flow || !severity || standingAt(call)) return undefined;
  return {
    at: headOf(call.site),
    run: call.run,
    severity,
    severityWhenAdded: overwrites(access) ? "high" : undefined,
    waivedAs: severity,
    identity: [entry.label],
    confidence: flow.proven ? "confirmed" : "unproven",
    message: `\`${sourceOf(flow)}\` comes from the client and picks the record that \`${call.method}\` acts on.`,
    trace: traceTo(call, "uses it as a key", flow),
    impact: `Any player can ${mode === "read" ? "read" : "change"} records that are not theirs.`,
    reproduction: `${triggerOf(entry, "victim.UserId")}\nThe victim's record is ${mode === "read" ? "read" : "changed"}.`,
    fix: FIX,
    regressionTest: "Send another player's id, and assert that their record is not touched.",
  };
}

/** What it reads ends up in a player, under a player, or in an instance that the same code gives to one. */
function loadsForPlayer(load: Access): boolean {
  const stores = eventsOf(load.call.run, "store");
  const parents = stores.filter(({ key }) => stringOf(key) === "Parent").map(({ value }) => value);
  return stores.some(
    ({ object, key, value }) =>
      holdsLoaded(value, load) && [object, key, ...parents].some((part) => termsOf(part).some(isPlayer)),
  );
}

function sameForEveryone(access: Access, accesses: readonly Access[]): Report | undefined {
  const { call, key, opened, value } = access;
  if (!opened || !isFixed(key) || !opened.args.every(isFixed) || !overwrites(access)) return undefined;
  const terms = [...ingredientsOf(value, call)];
  const isPlayers = terms.some((term) => {
    if (term.kind !== "member") return false;
    const { root, keys, path } = locationOf(term, call.run);
    return !IDENTITY.has(path.at(-1) ?? "") && [root, ...keys].some((part) => termsOf(part).some(isPlayer));
  });
  if (!isPlayers || terms.some((term) => term.kind === "result" && term.call.method === "GetAsync")) return undefined;
  // Only a record that is loaded for each player who joins is meant to be that player's.
  const load = accesses.find((other) => other.mode === "read" && sameRecord(access, other) && loadsForPlayer(other));
  if (!load) return undefined;
  return {
    at: headOf(call.site),
    run: call.run,
    message: "One player's data is saved under a key that is the same for every player.",
    trace: [
      { at: headOf(call.site), note: "saves one player's data" },
      { at: headOf(load.call.site), note: "loads it for whoever joins next" },
    ],
    impact: "Players overwrite each other's progress, and join with someone else's.",
    reproduction: "Join, earn something and leave.\nJoin as another player: they have it.",
    fix: FIX,
    regressionTest: "Save two players with different data, load both, and assert that each gets their own.",
  };
}

const example = (
  parameters: string,
  key: string,
): string => `local store = game:GetService("DataStoreService"):GetDataStore("Notes")

Save.OnServerEvent:Connect(function(${parameters})
	pcall(store.SetAsync, store, ${key}, note)
end)
`;

export const unsafeStoreKey: Rule = {
  id: "roblox/unsafe-store-key",
  category: "datastore",
  severity: "high",
  title: "A store's key is not the player's own",
  invariant: "A player's data is stored under a key that the server derives from that player.",
  surfaces: ["datastores"],
  platform: "roblox",
  reference: {
    risk: "A client that names the key can replace anyone's save. A key that is the same for everyone makes each save replace the last player's.",
    file: "Notes.server.luau",
    wrong: example("player, userId, note", "userId"),
    right: example("player, note", "player.UserId"),
    limits:
      "A key that includes the caller's id, or is used after an admin check, is not reported. Reading or adding to another player's record is low, since profiles and mailboxes do so on purpose.",
  },
  *checkRuns(analysis) {
    const accesses = accessesOf(analysis);

    for (const access of accesses) {
      const report =
        (/^(?:remote|chat)$/.test(access.call.run.entry?.kind ?? "") ? chosenByClient(access, accesses) : undefined) ??
        sameForEveryone(access, accesses);
      if (report) yield report;
    }
  },
};
