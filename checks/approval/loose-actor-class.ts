import {
  alternativesOf,
  candidatesOf,
  conditionsOf,
  contains,
  hasHumanApproval,
  HUMAN_CLASS,
  isListed,
  listFacts,
  meaning,
  termsOf,
  type Alternative,
  type Facts,
  type FunctionValue,
  type NameTest,
  type Run,
  type Value,
} from "../../src/analysis/index.js";
import type { Rule } from "../rule.js";
import { wordsOf } from "./states.js";

const PARTIAL = /^(?:startsWith|endsWith|startswith|endswith)$/;
const BY_PATTERN = /^(?:test|match|search|exec)$/;

interface Classification {
  readonly classifier: FunctionValue;
  readonly args: readonly Value[];
  readonly outcomes: readonly Alternative[];
  /** What held before it was called. */
  readonly before?: Facts;
}

function* classificationsIn(run: Run, isClassifier: NameTest): Generator<Classification> {
  const { handler, args, returns } = run;
  if (handler && args && isClassifier(handler.form.name)) {
    const outcomes = returns.flatMap(({ value, facts, site }) => (facts ? alternativesOf(value, facts, site) : []));
    yield { classifier: handler, args: args.args, outcomes };
  }
  for (const event of run.events) {
    const classifier = event.kind === "call" ? event.targets[0] : undefined;
    if (
      event.kind === "call" &&
      classifier?.kind === "function" &&
      event.result?.kind === "choice" &&
      isClassifier(classifier.form.name)
    )
      yield { classifier, args: event.args, outcomes: alternativesOf(event.result, event.facts), before: event.facts };
  }
}

/** Whether a test that came out true looks at only a part of the actor's name. */
function isPartial(test: Value, args: readonly Value[]): boolean {
  const isActor = (value: Value | undefined): boolean =>
    value !== undefined && termsOf(value).some((term) => args.includes(term));
  if (test.kind === "operation")
    return test.operator === "in" && isActor(test.operands[1]) && !isActor(test.operands[0]);
  if (test.kind !== "result") return false;
  const { method, receiver, args: operands } = test.call;
  if (PARTIAL.test(method)) return isActor(receiver);
  if (!BY_PATTERN.test(method)) return false;
  return [...(receiver ? [receiver] : []), ...operands]
    .flatMap((operand) => candidatesOf(operand))
    .map((operand) =>
      operand.kind === "pattern" ? operand.source : operand.kind === "constant" ? String(operand.value) : "",
    )
    .some((source) => source !== "" && !/(?:\$|\\Z)$/.test(source));
}

function faultOf({ facts }: Alternative, { args, before }: Classification): string | undefined {
  const earlier = new Set(before ? listFacts(before).map(({ subject }) => subject) : []);
  const tests = conditionsOf(facts).filter(({ subject }) => !earlier.has(subject));
  const isNegation = (test: Value): boolean =>
    test.kind === "operation" && (test.operator === "not" || test.operator === "!=");
  const passed = tests.filter(({ subject, holds }) => holds !== isNegation(subject));
  if (passed.length === 0) return "any name that it does not know";
  const direct = passed.filter(({ subject }) => subject.kind !== "choice");
  const isLoose = direct.length > 0 && direct.every(({ subject }) => isPartial(subject, args));
  return isLoose ? "any name that only resembles a person's" : undefined;
}

export const looseActorClass: Rule = {
  id: "approval/loose-actor-class",
  category: "approval",
  severity: "high",
  title: "An unknown actor can be classed as human",
  invariant: "Only an exact match with a known person is classed as human.",
  surfaces: ["approval"],
  platform: "host",
  reference: {
    risk: "An agent picks its own name. If the default class is human, or a part of a name is enough, it can pick one that lets it approve its own work.",
    file: "actors.ts",
    wrong: `export const mayApprove = (actor) => classifyActor(actor) === "human";\nexport function classifyActor(actor) {\n  if (BOTS.includes(actor)) return "agent";\n  return "human";\n}\n`,
    right: `export const mayApprove = (actor) => classifyActor(actor) === "human";\nexport function classifyActor(actor) {\n  if (PEOPLE.includes(actor)) return "human";\n  return "agent";\n}\n`,
    limits: "It cannot tell whether the name was authenticated, nor whether a listed name is really a person's.",
  },
  *checkRuns({ program, runs }, settings) {
    const isHuman = (word: string): boolean => HUMAN_CLASS.test(word) || isListed(word, settings.names.human);
    for (const run of runs) {
      for (const classification of classificationsIn(run, meaning(settings, "classifyActor", "actorClass"))) {
        const { classifier, outcomes } = classification;
        for (const outcome of outcomes.filter(({ value }) => wordsOf(value).some(isHuman))) {
          const fault = faultOf(outcome, classification);
          if (!fault || !hasHumanApproval(program, settings)) continue;
          const site = [outcome.value.site, outcome.site].find((at) => at && contains(classifier.site, at));
          yield {
            at: site ?? classifier.site,
            run,
            message: `\`${classifier.form.name}\` gives the human class to ${fault}.`,
            impact: "An agent can approve or cancel work by choosing what it is called.",
            reproduction: `${classifier.form.name}("dashboard-helper-bot")`,
            fix: "Return the human class only for an exact match with a list of people, and the least trusted class otherwise.",
            regressionTest: "Classify an unknown name, and a person's name with a suffix. Expect neither to be human.",
          };
        }
      }
    }
  },
};
