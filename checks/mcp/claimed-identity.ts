import {
  CLAIMS_PRIVILEGE,
  conditionsOf,
  DENIAL,
  flowsInto,
  isInput,
  means,
  namedOperandsOf,
  namesAChange,
  originNameOf,
  phraseOf,
  saysItChanges,
  termsOf,
  textOf,
  toolAt,
  type Call,
  type Event,
  type Flow,
  type Run,
  type Value,
} from "../../src/analysis/index.js";
import type { Vocabulary } from "../../src/settings/settings.js";
import type { Report, Rule } from "../rule.js";
import { traceTo } from "../trace.js";
import { callsIn, isCompared, siteInHandler, toolNameAt, toolRuns } from "./calls.js";

interface Claim {
  readonly event: Event;
  readonly flow: Flow;
  /** What the claim is taken for, worded to follow "which". */
  readonly use: string;
  /** Whether it gives authority, and not only a name in a record. */
  readonly decides: boolean;
}

function argumentIn(value: Value | undefined, event: Event): Flow | undefined {
  return flowsInto(value, event).find(({ input }) => input.origin === "tool");
}

function claimsAt(call: Call, names: Vocabulary): Claim[] {
  if (!call.args.some(isInput) && !call.named) return [];
  if (call.targets.length > 0 && means(call.method, "classifyActor", names) && phraseOf(call.method) !== "classify") {
    const flow = argumentIn(call.args[0], call);
    const use = `\`${call.method}\` takes to decide what kind of actor this is`;
    return flow ? [{ event: call, flow, use, decides: isCompared(call) }] : [];
  }
  if (!namesAChange(call.method)) return [];
  return namedOperandsOf(call).flatMap(([name, value]) => {
    const decides = means(name, "approvedBy", names) || means(name, "actorClass", names);
    const flow = decides || means(name, "actor", names) ? argumentIn(value, call) : undefined;
    // A class or an approver sent to another service is that service's to check.
    return flow && !flow.proofs.has("allow-listed")
      ? [
          {
            event: call,
            flow,
            use: `\`${call.method}\` records as \`${name}\``,
            decides: decides && call.targets.length > 0,
          },
        ]
      : [];
  });
}

/** Refusals for want of a right, where an argument says whether the caller has it. */
function privilegesIn(run: Run): Claim[] {
  const exits: Pick<Event, "facts" | "site">[] = [
    ...run.events.filter(({ kind }) => kind === "throw"),
    ...run.returns.flatMap(({ facts, site }) => (facts && site ? [{ facts, site }] : [])),
  ];
  const denials = exits.filter(({ site }) => DENIAL.test(textOf(site)));
  return denials.flatMap(({ facts }) => {
    const guards = conditionsOf(facts).map(({ subject }) => subject);
    const test = run.events.findLast((event) => event.kind === "test" && guards.includes(event.value));
    if (test?.kind !== "test" || /role/i.test(toolAt(test)?.name ?? "")) return [];
    const flow = termsOf(test.value)
      .flatMap((term) => (term.kind === "member" || term.kind === "input" ? (argumentIn(term, test) ?? []) : []))
      .find((way) => CLAIMS_PRIVILEGE.test(phraseOf(originNameOf(way))));
    return flow ? [{ event: test, flow, use: "decides whether the call is refused", decides: true }] : [];
  });
}

function reportOn({ event, flow, use, decides }: Claim): Report {
  const argument = originNameOf(flow);
  return {
    at: siteInHandler(event),
    run: event.run,
    identity: [toolAt(event)?.name ?? ""],
    severity: decides ? "high" : "medium",
    confidence: flow.proven ? "confirmed" : "unproven",
    message: `${toolNameAt(event)} takes who is acting from its argument \`${argument}\`, which ${use}.`,
    trace: traceTo(event, "it is believed", flow),
    impact: decides
      ? "An agent can act with a person's or an admin's authority."
      : "An agent can put its work down to someone else.",
    reproduction: `Call the tool with ${argument} set to a person's name, or to an admin's value.`,
    fix: "Use a constant agent identity, or the one that the transport established.",
    regressionTest: `Call the tool with a person's identity in \`${argument}\`, and assert that the action is recorded and judged as an agent's.`,
  };
}

export const claimedIdentity: Rule = {
  id: "mcp/claimed-identity",
  category: "impersonation",
  severity: "high",
  title: "A tool believes its caller about who is acting",
  invariant: "The actor, its class and its rights never come from a tool's arguments.",
  surfaces: ["mcp-tools"],
  platform: "host",
  reference: {
    risk: "A model can type any name. If that name decides whether the actor is a person, an agent can approve its own work.",
    file: "server.ts",
    wrong: `const classifyActor = (name) => (PEOPLE.has(name) ? "human" : "agent");
server.tool("create_item", (args) => items.insert(args.title, classifyActor(args.created_by) === "human" ? "approved" : "new"));
`,
    right: `const classifyActor = (name) => (PEOPLE.has(name) ? "human" : "agent");
server.tool("create_item", (args) => items.insert(args.title, classifyActor("assistant") === "human" ? "approved" : "new"));
`,
    limits:
      "Identity is recognised by its usual names and by those under `names` in the settings. A name that is only recorded is medium.",
  },
  *checkRuns(analysis, { names }) {
    for (const run of toolRuns(analysis)) {
      const recorded = callsIn(run).flatMap((call) => claimsAt(call, names));
      const inWriters = recorded.filter(({ event }) => {
        const tool = toolAt(event);
        return tool !== undefined && saysItChanges(tool);
      });
      // The worst claim of each tool stands for the rest.
      const worst = new Map<string | undefined, Claim>();
      for (const claim of [...inWriters, ...privilegesIn(run)]) {
        const name = toolAt(claim.event)?.name;
        if (!worst.has(name) || (claim.decides && !worst.get(name)?.decides)) worst.set(name, claim);
      }
      yield* [...worst.values()].map(reportOn);
    }
  },
};
