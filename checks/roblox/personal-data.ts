import { eventsOf, flowsInto, namesPersonal, type Call, type Value } from "../../src/analysis/index.js";
import type { Rule } from "../rule.js";
import { sourceOf, traceTo } from "../trace.js";
import { accessOf, isWrite } from "./data/stores.js";
import { isChatMessage, takesText } from "./data/text.js";
import { headOf, ingredientsOf } from "./data/values.js";

/** Where a call takes data for good, and what it takes. */
function destinationOf(call: Call): { where: string; values: readonly (Value | undefined)[] } | undefined {
  if (/HttpService\.(?:Post|Request|Get)Async$/.test(call.name)) return { where: "sent off Roblox", values: call.args };
  const access = accessOf(call);
  return access && isWrite(access) && access.family === "data" ? { where: "saved", values: [access.value] } : undefined;
}

function personalDataIn(value: Value | undefined, call: Call): string | undefined {
  for (const flow of takesText(call.run, namesPersonal) ? flowsInto(value, call) : []) {
    if (flow.proofs.has("allow-listed") || flow.proofs.has("number")) continue;
    if (isChatMessage(flow)) return "What a player says in chat";
    if (namesPersonal(sourceOf(flow))) return `A player's \`${sourceOf(flow)}\``;
  }
  const isCountry = (term: Value): boolean =>
    term.kind === "result" && term.call.method === "GetCountryRegionForPlayerAsync";
  return call.name.includes("HttpService") && [...ingredientsOf(value, call)].some(isCountry)
    ? "A player's country"
    : undefined;
}

const example = (body: string): string => `local HttpService = game:GetService("HttpService")

Players.PlayerAdded:Connect(function(player)
	player.Chatted:Connect(function(message)
		HttpService:PostAsync(LOG_URL, HttpService:JSONEncode({ ${body} }))
	end)
end)
`;

export const personalData: Rule = {
  id: "roblox/personal-data",
  category: "privacy",
  severity: "medium",
  title: "Chat or personal data is kept or sent off Roblox",
  invariant: "What players say, and what identifies them outside Roblox, is not saved or sent to other services.",
  surfaces: ["datastores"],
  platform: "roblox",
  reference: {
    risk: "Chat arrives unfiltered and can hold children's personal details. A copy in a webhook or a data store is out of reach of Roblox's moderation and of requests for erasure.",
    file: "ChatLog.server.luau",
    wrong: example("user = player.UserId, said = message"),
    right: example("length = #message"),
    limits:
      "Personal data other than chat and country is known by its name, such as `email`. It does not follow a log that is sent later in a batch.",
  },
  *checkRuns({ runs }) {
    for (const call of runs.flatMap((run) => eventsOf(run, "call"))) {
      const destination = destinationOf(call);
      const what = destination?.values.map((value) => personalDataIn(value, call)).find(Boolean);
      if (!destination || !what) continue;
      const at = headOf(call.site);
      yield {
        at,
        run: call.run,
        message: `${what} is ${destination.where}.`,
        trace: traceTo(call, `is ${destination.where}`),
        impact: "The game holds personal data, often children's, that it must then protect and erase on request.",
        reproduction: "Join and give a personal detail.\nIt appears at this call's destination.",
        fix: "Leave it out, and record only counts or events that say nothing of the person.",
      };
    }
  },
};
