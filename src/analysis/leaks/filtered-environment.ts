import { languageOf } from "../../languages/index.js";
import type { Facts } from "../flow/facts.js";
import { conditionsOf, termsOf } from "../flow/terms.js";
import type { Value } from "../flow/values.js";
import { memoized } from "../memoized.js";
import { isEnvironment, variablesIn } from "../models/environment.js";
import { callsOn, patternIn, textsOf } from "../models/text/characters.js";
import { detects } from "../models/text/pattern.js";
import { isSecretVariable } from "../names.js";
import type { Program } from "../program.js";

/** Which secrets are left in a filtered copy of the environment. */

/** A filter that lets all of these through is not aimed at secrets. */
const TYPICAL = ["SERVICE_API_KEY", "SERVICE_SECRET", "SERVICE_TOKEN", "SERVICE_PASSWORD"];

const secretsReadBy = memoized((program: Program): string[] => {
  const texts = program.paths.flatMap((path) => (languageOf(path) ? (program.file(path)?.text ?? []) : []));
  return [...new Set(texts.flatMap(variablesIn))].filter(isSecretVariable).sort();
});

const isFromEnvironment = (value: Value): boolean =>
  termsOf(value).some((term) => term.kind === "member" && isEnvironment(term));

/** How a test of a variable's name comes out for `name`. Nothing if that cannot be told. */
function outcomeOf(test: Value, name: string): boolean | undefined {
  const isLowered = callsOn({ steps: termsOf(test) }).some(({ method }) => /lower|casefold/i.test(method));
  const spelled = isLowered ? name.toLowerCase() : name;
  const anyOf = (value: Value | undefined, fits: (text: string) => boolean): boolean | undefined => {
    const texts = textsOf(value);
    return texts.length > 0 ? texts.some(fits) : undefined;
  };
  if (test.kind === "operation") {
    const [left, right] = test.operands;
    if (!left || !right) return undefined;
    if (test.operator === "in" && isFromEnvironment(right)) return anyOf(left, (text) => spelled.includes(text));
    const equal = anyOf(isFromEnvironment(left) ? right : left, (text) => text === spelled);
    if (test.operator === "!=") return equal === undefined ? undefined : !equal;
    return test.operator === "in" || test.operator === "==" ? equal : undefined;
  }
  if (test.kind !== "result") return undefined;
  const { call } = test;
  if (/^starts[wW]ith$/.test(call.method)) return anyOf(call.args[0], (text) => spelled.startsWith(text));
  if (/^ends[wW]ith$/.test(call.method)) return anyOf(call.args[0], (text) => spelled.endsWith(text));
  const pattern = patternIn(call);
  return pattern && detects(pattern, spelled);
}

/** What a copy of the environment, made where `facts` hold, gives away. A filter that is not understood is trusted. */
export function secretsLeftIn(program: Program, facts: Facts): string | undefined {
  // A choice or a negation is among the conditions again, taken apart.
  const tests = conditionsOf(facts).filter(
    ({ subject }) =>
      (subject.kind === "result" || (subject.kind === "operation" && subject.operator !== "not")) &&
      termsOf(subject).some(
        (term) => term.kind === "member" && term.key.kind === "external" && isFromEnvironment(term),
      ),
  );
  const passes = (name: string): boolean => tests.every(({ subject, holds }) => outcomeOf(subject, name) === holds);
  const [first, ...others] = secretsReadBy(program).filter(passes);
  if (first) return `\`${first}\`${others.length > 0 ? ` and ${others.length} more of the environment's secrets` : ""}`;
  return TYPICAL.every(passes) ? "the environment, secrets included," : undefined;
}
