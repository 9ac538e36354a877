import { callsTo, type Call, type Model, type Site } from "../../src/analysis/index.js";
import type { Rule } from "../rule.js";
import { accessesOf } from "./data/stores.js";
import { headOf } from "./data/values.js";

const STARTS_THREAD = /^(?:Connect|connect|Once|BindToClose|spawn|defer|delay)$/;

const threadStarts = (): Set<Site> => new Set();

/** Notes the callbacks that run with nothing above them. Others, such as a promise's, are protected by their library. */
export const threadsModel: Model = {
  platform: "roblox",
  afterCall({ method, site }, machine) {
    if (STARTS_THREAD.test(method)) machine.stateOf(threadStarts).add(site);
  },
};

function isUnprotected(call: Call, threads: ReadonlySet<Site>): boolean {
  const { run, protection, deferral } = call;
  if (protection || (deferral && !threads.has(deferral)) || callsTo(call).some((frame) => frame.function.form.async))
    return false;
  // An error in a receipt handler leaves the receipt to be delivered again, which is right.
  if (run.entry) return run.entry.kind !== "receipt";
  const [outermost] = callsTo(call);
  return run.kind === "module" || (outermost !== undefined && threads.has(outermost.site));
}

const example = (save: string): string => `local store = game:GetService("DataStoreService"):GetDataStore("Coins")

Players.PlayerRemoving:Connect(function(player)
	${save}
end)
`;

export const unprotectedStoreCall: Rule = {
  id: "roblox/unprotected-store-call",
  category: "datastore",
  severity: "medium",
  title: "A store call can throw with nothing to catch it",
  invariant: "Every data store and memory store call is protected, and its failure is handled.",
  surfaces: ["datastores"],
  platform: "roblox",
  reference: {
    risk: "Store calls throw when they are throttled or the service is down. The error ends the thread, so a load stops half done or a save is dropped with no retry.",
    file: "Coins.server.luau",
    wrong: example("store:SetAsync(player.UserId, player.leaderstats.Coins.Value)"),
    right: example(
      "local ok, problem = pcall(store.SetAsync, store, player.UserId, player.leaderstats.Coins.Value)\n\tif not ok then\n\t\twarn(problem)\n\tend",
    ),
    limits: "A function whose callers cannot be found is not reported. Leaderboards and memory stores are low.",
  },
  *checkRuns(analysis) {
    const threads = analysis.stateOf(threadStarts);
    for (const { call, mode, family, opened } of accessesOf(analysis)) {
      const direct = opened && /^Get(?!Profile)/.test(opened.method);
      if (!direct || mode === "session" || !isUnprotected(call, threads)) continue;
      const at = headOf(call.site);
      yield {
        at,
        run: call.run,
        severity: family === "data" ? "medium" : "low",
        message: `\`${call.method}\` throws when the store is throttled or down, and nothing here or above catches it.`,
        impact: "The rest of this thread is skipped: data is left unloaded or unsaved.",
        reproduction: `Use up the store's request budget, then reach this line.\nThe thread ends at \`${call.method}\`.`,
        fix: "Call it inside `pcall`, and retry a few times or stop safely when it fails.",
      };
    }
  },
};
