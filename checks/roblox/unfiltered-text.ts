import {
  CALLER,
  gameOf,
  isInput,
  sameSite,
  sendOf,
  standingAt,
  stringOf,
  triggerOf,
  type Analysis,
  type Event,
  type Flow,
  type Site,
  type Store,
  type Value,
} from "../../src/analysis/index.js";
import type { Rule } from "../rule.js";
import { sourceOf, traceTo } from "../trace.js";
import { ANY, locationOf } from "./data/locations.js";
import { outputsOf, publishedFields } from "./data/outputs.js";
import { fieldsOf, filters, isProse, namesProse, rawFlowsInto, takesText } from "./data/text.js";
import { headOf } from "./data/values.js";

interface Showing {
  readonly flow: Flow;
  /** As it reads after "is". */
  readonly how: string;
  /** Where it is sent, if another run does that. */
  readonly later?: Site;
  /** Only whoever next adds to it is sent it, as with a vehicle's log. */
  readonly isEcho?: boolean;
}

const SHOWN_PROPERTIES = new Set(["Text", "DisplayName"]);

/** The caller, and not something of theirs such as a partner or a member of their party. */
function isOnlyCaller(value: Value | undefined): boolean {
  return value?.marks === CALLER && (value.kind !== "member" || (value.object.marks | value.key.marks) === 0);
}

function shownByStore(store: Store, analysis: Analysis): Showing[] {
  const { root, path } = locationOf(store.object, store.run, store.key);
  const property = stringOf(store.key) ?? "";
  if (root.kind !== "object") {
    if (!SHOWN_PROPERTIES.has(property) || path.includes("PlayerGui")) return [];
    // Unless its name says so, it is text only if it is shown whole, on an instance that the server picked.
    const isText = (flow: Flow): boolean =>
      isProse(flow) || (!isInput(root) && flow.steps.every(({ kind }) => kind !== "member" && kind !== "operation"));
    return rawFlowsInto(store.value, store, isText).map((flow) => ({
      flow,
      how: `shown as an instance's \`${property}\``,
    }));
  }
  const fields = root.run === store.run || root.run.kind === "entry" ? undefined : publishedFields(analysis).get(root);
  return (fields ? rawFlowsInto(store.value, store, isProse) : []).flatMap((flow) => {
    const later = fields?.get(fieldsOf(flow, store)[0] ?? property) ?? fields?.get(ANY);
    const isEcho = outputsOf(store.run).some(({ site, to }) => sameSite(site, later) && isOnlyCaller(to));
    return later ? [{ flow, how: "kept in a table that other players are sent", later, isEcho }] : [];
  });
}

function shownBy(event: Event, analysis: Analysis): Showing[] {
  if (event.kind === "store") return isInput(event.value) ? shownByStore(event, analysis) : [];
  if (event.kind !== "call") return [];
  const send = sendOf(event);
  const isBubble = event.name === "game.Chat.Chat";
  const payload = isBubble ? event.args.slice(1) : send && !isOnlyCaller(send.to) ? send.payload : [];
  return payload
    .flatMap((value) => rawFlowsInto(value, event, isProse))
    .map((flow) => ({ flow, how: "sent to other players" }));
}

const LUAU_FIX = `local ok, filtered = pcall(function()
	return TextService:FilterStringAsync(message, player.UserId):GetNonChatStringForBroadcastAsync()
end)
if not ok then
	return
end`;
const example = (body: string): string =>
  `Shout.OnServerEvent:Connect(function(player, message)\n${body.replace(/^/gm, "\t")}\nend)\n`;

export const unfilteredText: Rule = {
  id: "roblox/unfiltered-text",
  category: "text-filter",
  severity: "high",
  title: "A player's text is shown to others unfiltered",
  invariant: "Text that one player wrote reaches another only through Roblox's filter, and not at all if that fails.",
  surfaces: ["remotes"],
  platform: "roblox",
  reference: {
    risk: "Only built-in chat is filtered for you. Any other text lets a player show abuse or personal details to children, and Roblox takes down games that allow it.",
    file: "Shout.server.luau",
    wrong: example("Shout:FireAllClients(player, message)"),
    right: example(`${LUAU_FIX}\nShout:FireAllClients(player, filtered)`),
    limits:
      "A string that is sent to clients counts as text only if its name says so, such as `message` or `roomName`. It does not follow text through a data store or from another service. An admin's text is low.",
  },
  *checkRuns(analysis) {
    for (const { run } of gameOf(analysis).entries("remote", "chat")) {
      const reported = new Set<string>();
      const setsText = (event: Event): boolean =>
        event.kind === "store" && SHOWN_PROPERTIES.has(stringOf(event.key) ?? "");
      for (const event of takesText(run, namesProse) ? run.events : run.events.filter(setsText)) {
        const showing = shownBy(event, analysis).find(({ flow }) => !reported.has(sourceOf(flow)));
        if (!showing || !run.entry) continue;
        const { flow, how, later, isEcho } = showing;
        reported.add(sourceOf(flow));
        const failsOpen = run.events.slice(0, event.index).some((earlier) => filters(earlier, flow));
        const at = headOf(event.site);
        yield {
          at,
          run,
          identity: [run.entry.label],
          severity: standingAt(event) === "staff" ? "low" : isEcho ? "medium" : "high",
          confidence: flow.proven ? "confirmed" : "unproven",
          message: `\`${sourceOf(flow)}\` is a player's own text, and is ${how} ${failsOpen ? "as it was typed when the filter fails or is skipped" : "without being filtered"}.`,
          trace: [...traceTo(event, `is ${how}`, flow), ...(later ? [{ at: headOf(later), note: "sends it" }] : [])],
          impact: "A player can show anything to others, which can get the experience taken down.",
          reproduction: `${triggerOf(run.entry, '"call me on 555 0100"')}\nOther players see the number${failsOpen ? " whenever the filter throws" : ""}.`,
          fix: "Filter the text once on the server, show only the result, and show nothing if filtering fails.",
          regressionTest:
            "Send text with a filter that masks it and with one that throws, and assert that no player gets the original.",
        };
      }
    }
  },
};
