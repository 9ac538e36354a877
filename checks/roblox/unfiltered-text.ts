import type { Analysis } from "../../src/analysis/flow/analyse.js";
import type { Flow } from "../../src/analysis/flow/flows.js";
import { stringOf } from "../../src/analysis/flow/resolve.js";
import type { Event, Store } from "../../src/analysis/flow/run.js";
import { CALLER, isInput, type Value } from "../../src/analysis/flow/values.js";
import type { Site } from "../../src/analysis/source-file.js";
import type { Rule } from "../rule.js";
import { sourceOf, traceTo } from "../trace.js";
import { authorityAt, clientRuns } from "./client/authority.js";
import { outputsOf } from "./data/outputs.js";
import { fieldsOf, filters, isProse, rawFlowsInto } from "./data/text.js";
import { headOf, ingredientsOf, inLanguageOf } from "./data/values.js";
import { triggerOf } from "./entries/entry.js";
import { sendOf } from "./entries/sends.js";
import { locationOf } from "./models/locations.js";

interface Showing {
  readonly flow: Flow;
  /** As it reads after "is". */
  readonly how: string;
  /** Where it is sent, if another run does that. */
  readonly later?: Site;
}

const isOnlyCaller = (value: Value | undefined): boolean => value?.marks === CALLER && value.kind !== "member";

/** The fields of the server's shared tables that some client is sent, by table. */
function publishedFields({ runs }: Analysis): Map<Value, Map<string, Site>> {
  const published = new Map<Value, Map<string, Site>>();
  for (const output of runs.flatMap(outputsOf)) {
    const note = (table: Value, field: string): unknown =>
      published.set(table, (published.get(table) ?? new Map<string, Site>()).set(field, output.site));
    for (const value of output.payload) {
      if (value.kind === "object") note(value, "*");
      for (const term of ingredientsOf(value, output)) {
        const { root, keys, path } = locationOf(term, output.run);
        if (term.kind === "member" && !keys.some(({ marks }) => marks & CALLER) && path.at(-1) !== "*")
          note(root, path.at(-1) ?? "");
      }
    }
  }
  return published;
}

function shownByStore(store: Store, published: () => ReturnType<typeof publishedFields>): Showing[] {
  const { root, path } = locationOf(store.object, store.run, store.key);
  const property = stringOf(store.key);
  const flows = isInput(store.value) ? rawFlowsInto(store.value, store) : [];
  if (root.kind !== "object") {
    const visible = (property === "Text" || property === "DisplayName") && !path.includes("PlayerGui");
    return flows
      .filter((flow) => visible && (isProse(flow) || flow.steps.every(({ kind }) => kind !== "member")))
      .map((flow) => ({ flow, how: `shown as an instance's \`${property}\`` }));
  }
  return flows.filter(isProse).flatMap((flow) => {
    const fields = root.run === store.run ? undefined : published().get(root);
    const later = [fieldsOf(flow, store)[0] ?? property ?? "", "*"].map((field) => fields?.get(field)).find(Boolean);
    return later ? [{ flow, how: "kept in a table that other players are sent", later }] : [];
  });
}

function shownBy(event: Event, published: () => ReturnType<typeof publishedFields>): Showing[] {
  if (event.kind === "store") return shownByStore(event, published);
  if (event.kind !== "call") return [];
  const send = sendOf(event);
  const isBubble = event.name === "game.Chat.Chat";
  const payload = isBubble ? event.args.slice(1) : send && !isOnlyCaller(send.to) ? send.payload : [];
  return payload
    .flatMap((value) => rawFlowsInto(value, event).filter(isProse))
    .map((flow) => ({ flow, how: "sent to other players" }));
}

const LUAU_FIX = `local ok, filtered = pcall(function()
	return TextService:FilterStringAsync(message, player.UserId):GetNonChatStringForBroadcastAsync()
end)
if not ok then
	return
end`;
const TYPESCRIPT_FIX = `const [ok, filtered] = pcall(() =>
	TextService.FilterStringAsync(message, player.UserId).GetNonChatStringForBroadcastAsync(),
);
if (!ok) return;`;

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
    let fields: ReturnType<typeof publishedFields> | undefined;
    const published = (): ReturnType<typeof publishedFields> => (fields ??= publishedFields(analysis));
    for (const run of clientRuns(analysis, ["remote", "chat"])) {
      const reported = new Set<string>();
      for (const event of run.events) {
        const showing = shownBy(event, published).find(({ flow }) => !reported.has(sourceOf(flow)));
        if (!showing || !run.entry) continue;
        const { flow, how, later } = showing;
        reported.add(sourceOf(flow));
        const failsOpen = run.events.slice(0, event.index).some((earlier) => filters(earlier, flow));
        const at = headOf(event.site);
        yield {
          at,
          run,
          identity: [run.entry.label],
          severity: authorityAt(event) === "admin" ? "low" : "high",
          confidence: flow.proven ? "confirmed" : "unproven",
          message: `\`${sourceOf(flow)}\` is a player's own text, and is ${how} ${failsOpen ? "as it was typed when the filter fails or is skipped" : "without being filtered"}.`,
          trace: [...traceTo(event, `is ${how}`, flow), ...(later ? [{ at: headOf(later), note: "sends it" }] : [])],
          impact: "A player can show anything to others, which can get the experience taken down.",
          reproduction: `${triggerOf(run.entry, '"call me on 555 0100"')}\nOther players see the number${failsOpen ? " whenever the filter throws" : ""}.`,
          fix: "Filter the text once on the server, show only the result, and show nothing if filtering fails.",
          fixCode: inLanguageOf(at, LUAU_FIX, TYPESCRIPT_FIX),
          regressionTest:
            "Send text with a filter that masks it and with one that throws, and assert that no player gets the original.",
        };
      }
    }
  },
};
