import {
  eventsOf,
  gameOf,
  languageOf,
  nameOfSlot,
  realmOf,
  siteOf,
  termsOf,
  triggerOf,
  walk,
  type Call,
  type Expr,
  type Node,
  type Program,
  type Run,
  type Site,
} from "../../src/analysis/index.js";
import type { Rule } from "../rule.js";
import { traceTo } from "../trace.js";
import { tellsOutcome } from "./data/outcome.js";
import { grantsOnCancel } from "./data/pass-prompts.js";
import { headOf } from "./data/values.js";

const PROMPT_CLOSED = /^Prompt(?:Product|GamePass|)PurchaseFinished$/;
const TO_SERVER = /^(?:FireServer|InvokeServer|SendToServer|fire|Fire)$/;
const OWNERSHIP = /^(?:UserOwnsGamePassAsync|PlayerOwns(?:Asset|Bundle)\w*)$/;

/** The last name in `Remotes.Bought`, `Remotes:WaitForChild("Bought")` or `bought`. */
function lastNameOf(expression: Expr | undefined): string {
  if (expression?.kind === "name") return expression.variable.name;
  if (expression?.kind === "constant") return String(expression.value);
  if (expression?.kind === "member") return lastNameOf(expression.key);
  return expression?.kind === "call" ? lastNameOf(expression.args[0]?.value) : "";
}

function callsOn(root: Node, matches: (owner: string, method: string) => boolean): (Node & { kind: "call" })[] {
  const calls: (Node & { kind: "call" })[] = [];
  walk(root, (node) => {
    if (node.kind === "call" && node.callee.kind === "member") {
      if (matches(lastNameOf(node.callee.object), lastNameOf(node.callee))) calls.push(node);
    }
    return true;
  });
  return calls;
}

/** The remotes that client scripts fire when a purchase prompt closes, by name in lower case. */
function purchaseNotices(program: Program): Map<string, Site> {
  const notices = new Map<string, Site>();
  const paths = program.paths.filter((path) => /luau|typescript/.test(languageOf(path) ?? ""));
  program.preload(paths);
  for (const path of paths) {
    const file = program.file(path);
    const listens = file?.text.includes("PurchaseFinished") && realmOf(program, path) !== "server";
    const main = listens ? program.module(path)?.main : undefined;
    if (!file || !main) continue;
    for (const listener of callsOn(main, (owner) => PROMPT_CLOSED.test(owner))) {
      for (const call of callsOn(listener, (_, method) => TO_SERVER.test(method))) {
        if (call.callee.kind === "member")
          notices.set(lastNameOf(call.callee.object).toLowerCase(), siteOf(file, call));
      }
    }
  }
  return notices;
}

const asksRoblox = (run: Run): boolean => eventsOf(run, "call").some(({ method }) => OWNERSHIP.test(method));

/** A question of ownership whose answer the run never reads, as when only the flag of its `pcall` is kept. */
function unreadAnswerIn({ events, returns }: Run): Call | undefined {
  const asked = events.find((event): event is Call => event.kind === "call" && OWNERSHIP.test(event.method));
  const used = events
    .slice(asked?.index ?? Infinity)
    .flatMap((event) =>
      event.kind === "call" ? event.args : event.kind === "store" || event.kind === "test" ? [event.value] : [],
    );
  const values = asked?.protection ? [...used, ...returns.map(({ value }) => value)] : [];
  const isRead = values.some((value) => termsOf(value).some((term) => term === asked?.result));
  return !isRead && values.some((value) => tellsOutcome(value, asked?.protection)) ? asked : undefined;
}

export const unverifiedPurchase: Rule = {
  id: "roblox/unverified-purchase",
  category: "receipt",
  severity: "critical",
  title: "A product is granted with no proof of payment",
  invariant: "A product is granted from a receipt, and a pass only once Roblox says that the player owns it.",
  surfaces: ["receipts", "remotes"],
  platform: "roblox",
  reference: {
    risk: "`PromptProductPurchaseFinished` only says that a prompt closed, and a remote only says what the client wants it to. Neither means that anyone paid.",
    file: "Purchases.server.luau",
    wrong: `MarketplaceService.PromptProductPurchaseFinished:Connect(function(userId, productId, purchased)
	if purchased then
		Players:GetPlayerByUserId(userId).leaderstats.Coins.Value += 100
	end
end)
`,
    right: `MarketplaceService.ProcessReceipt = function(receipt)
	return Purchases.grantOnce(receipt)
end
`,
    limits:
      "A client's notice is matched with its handler by the remote's name. Granting a pass from `PromptGamePassPurchaseFinished` on the server is Roblox's own advice, and is reported only where a cancelled prompt grants it too.",
  },
  *checkRuns({ runs, program }) {
    for (const { event, slot } of grantsOnCancel(runs).filter((grant) => !asksRoblox(grant.event.run)))
      yield {
        at: headOf(event.site),
        run: event.run,
        identity: ["cancelled"],
        message: `A player gets \`${nameOfSlot(slot)}\` by opening the prompt for a pass and cancelling it. The listener never tests whether it was bought.`,
        trace: traceTo(event, "grants it"),
        impact: "Any player gets what the pass gives for nothing.",
        reproduction: "Open the prompt and press Cancel.\nThe grant is made and no Robux are spent.",
        fix: "Return unless the listener's third argument, `wasPurchased`, is true.",
        regressionTest: "Fire the listener with `wasPurchased` false, and assert that nothing is granted.",
      };
    for (const run of runs) {
      const unread = run.entry && unreadAnswerIn(run);
      if (unread)
        yield {
          at: headOf(unread.site),
          run,
          identity: ["unread"],
          message: `The answer of \`${unread.method}\` is never read. The code goes by whether the call went through, so every player counts as an owner.`,
          trace: traceTo(unread, "asks Roblox"),
          impact: "Any player gets what the pass gives for nothing.",
          reproduction: "Join as a player who does not own the pass, and use what it gives.",
          fix: "Keep both results of `pcall`, and test the second.",
          regressionTest: "Have Roblox answer false, and assert that nothing is granted.",
        };
      const { entry } = run;
      if (entry?.kind !== "product-prompt" && entry?.kind !== "remote") continue;
      const changes = gameOf(run).movesIn(run);
      const [grant] = gameOf(run).grantsIn(run);
      if (!grant || asksRoblox(run)) continue;
      const notice = entry.kind === "remote" ? program.once(purchaseNotices).get(entry.label.toLowerCase()) : undefined;
      // A remote that also charges the player is a shop, which a client may use after a purchase.
      if (entry.kind === "remote" && (!notice || changes.some(({ act }) => act === "loss"))) continue;
      const at = headOf(grant.event.site);
      yield {
        at,
        run,
        identity: [entry.label],
        message: notice
          ? `The client reports its own purchase through \`${entry.label}\`, and \`${nameOfSlot(grant.slot)}\` is granted without asking Roblox.`
          : `\`${nameOfSlot(grant.slot)}\` is granted from \`PromptProductPurchaseFinished\`, which does not prove a payment.`,
        trace: [
          ...(notice ? [{ at: notice, note: "the client says that it has paid" }] : []),
          ...traceTo(grant.event, "grants the product"),
        ],
        impact: "A modified client gets the product for nothing, as often as it likes.",
        reproduction: `${notice ? triggerOf(entry) : "Report a closed prompt as purchased, from a modified client."}\nThe product is granted and no Robux are spent.`,
        fix: "Grant products in `ProcessReceipt`, and passes after `UserOwnsGamePassAsync`.",
        regressionTest: "Run this handler for a player who has bought nothing, and assert that nothing is granted.",
      };
    }
  },
};
