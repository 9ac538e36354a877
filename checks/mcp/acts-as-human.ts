import {
  alternativesOf,
  conditionsOf,
  itemsOf,
  means,
  namedOperandsOf,
  namesAChange,
  stringOf,
  toolAt,
  type Call,
  type Value,
} from "../../src/analysis/index.js";
import type { Vocabulary } from "../../src/settings/settings.js";
import type { Rule } from "../rule.js";
import { traceTo } from "../trace.js";
import { callsIn, siteInHandler, toolNameAt, toolRuns } from "./calls.js";

/** The value's text, or for a member of an enum its name. */
function wordOf(value: Value): string {
  return stringOf(value) ?? (value.kind === "member" ? stringOf(value.key) : undefined) ?? "";
}

/** Whether a classifier was given a fixed name that it holds to be a person's. */
function classifiesAsHuman(call: Call, names: Vocabulary): boolean {
  const name = stringOf(call.args[0])?.toLowerCase();
  if (name === undefined || !call.result || call.targets.length === 0) return false;
  const outcomes = alternativesOf(call.result, call.facts);
  const asHuman = outcomes.filter(({ value }) => means(wordOf(value), "human", names));
  const listsName = (test: Value): boolean =>
    test.kind === "operation" &&
    test.operator === "in" &&
    itemsOf(test.operands[1]).some((item) => stringOf(item)?.toLowerCase() === name);
  return asHuman.some(
    ({ facts }) =>
      asHuman.length === outcomes.length ||
      conditionsOf(facts).some(({ subject, holds }) => holds && listsName(subject)),
  );
}

/** How a call presents the tool as a person, worded to follow the tool's name. */
function pretenceAt(call: Call, names: Vocabulary): string | undefined {
  if (means(call.method, "classifyActor", names))
    return classifiesAsHuman(call, names)
      ? `acts under a name that \`${call.method}\` takes for a person's`
      : undefined;
  if (!namesAChange(call.method)) return undefined;
  const passed = namedOperandsOf(call).find(
    ([name, value]) =>
      value.marks === 0 &&
      means(name, "actorClass", names) &&
      /^\w+$/.test(wordOf(value)) &&
      means(wordOf(value), "human", names),
  );
  return passed && `passes a person's class as \`${passed[0]}\` to \`${call.method}\``;
}

export const actsAsHuman: Rule = {
  id: "mcp/acts-as-human",
  category: "impersonation",
  severity: "high",
  title: "A tool acts as a person",
  invariant: "Whatever a tool changes, it changes as an agent.",
  surfaces: ["mcp-tools"],
  platform: "host",
  reference: {
    risk: "Rules that keep a step for people go by the actor's class. A tool that passes a person's name or class takes every agent that calls it past them.",
    file: "server.ts",
    wrong: 'server.tool("move_item", ({ id, state }) => tracker.changeState({ id, state, actorClass: "human" }));\n',
    right: 'server.tool("move_item", ({ id, state }) => tracker.changeState({ id, state, actorClass: "agent" }));\n',
    limits:
      "A name counts as a person's only if the project's classifier compares it with a constant or finds it in a literal list of people.",
  },
  *checkRuns(analysis, { names }) {
    for (const call of toolRuns(analysis).flatMap(callsIn)) {
      const pretence = pretenceAt(call, names);
      if (!pretence) continue;
      yield {
        at: siteInHandler(call),
        run: call.run,
        identity: [toolAt(call)?.name ?? ""],
        message: `${toolNameAt(call)} ${pretence}.`,
        trace: traceTo(call, "the actor counts as a person"),
        impact: "Any agent that calls the tool can do what is kept for people, such as approving work.",
        reproduction: "Call the tool to make a change that only a person may make.",
        fix: "Pass the agent class, and an agent's name, from every tool.",
        regressionTest: "Call the tool, and assert that the change is recorded with the agent class.",
      };
    }
  },
};
