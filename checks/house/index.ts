import picomatch from "picomatch";
import {
  actionOf,
  callsTo,
  isTest,
  sourceModels,
  storesModel,
  type Analysis,
  type Event,
  type Model,
  type Run,
} from "../../src/analysis/index.js";
import { pathMatcher } from "../../src/settings/globs.js";
import type { HouseRule, Settings } from "../../src/settings/settings.js";
import { quoted } from "../access/words.js";
import type { Pack, Report, Rule } from "../rule.js";
import { traceTo } from "../trace.js";
import { namesCalledFrom } from "./callers.js";
import { comesFrom, isCallOf, lastPart } from "./calls.js";
import { gapBefore, gatesModel } from "./gates.js";
import { writesIn, writesTo } from "./writes.js";

/** The rules that a repository states in its settings. */

type Breach = Pick<Report, "message" | "fix"> & { readonly event: Event; readonly at?: Report["at"] };

const either = (names: readonly string[]): string =>
  new Intl.ListFormat("en-GB", { type: "disjunction" }).format(names.map(quoted));

const labelOf = ({ entry, handler }: Run): string => entry?.route ?? entry?.label ?? handler?.form.name ?? "";
const subjectOf = (run: Run): string => (labelOf(run) ? quoted(labelOf(run)) : "This code");

const coverOf = (rule: HouseRule): ((path: string) => boolean) =>
  rule.in ? pathMatcher(rule.in) : (path) => !isTest(path);

/** The line of the handler's own file that leads to an event. */
function siteNear(event: Event): Event["site"] {
  const file = event.run.entry?.site.file;
  const sites = [...callsTo(event).slice(1), event].map(({ site }) => site);
  return sites.find((site) => site.file === file) ?? sites[0] ?? event.site;
}

function* ungated(rule: HouseRule, gate: string, analysis: Analysis): Generator<Breach> {
  const covers = coverOf(rule);
  for (const run of analysis.runs) {
    if (!run.entry || ![run.entry.site.file, run.file].some(({ path }) => covers(path))) continue;
    for (const { effect, event } of writesIn(analysis, run)) {
      const gap = event.index < (run.handlerFrom ?? 0) ? undefined : gapBefore(event, gate);
      if (!gap) continue;
      yield {
        event,
        at: siteNear(event),
        message: `${subjectOf(run)} can ${actionOf(effect)} without passing ${quoted(gate)}, which ${gap.reason}.`,
        fix: `Pass ${quoted(gate)} before the first write, on every path, and let its refusal end the call.`,
      };
      break;
    }
  }
}

function eventsNamed(rule: HouseRule, analysis: Analysis, run: Run): Event[] {
  const { write, call = rule.neverCall ?? "" } = rule;
  if (write === undefined) return run.events.filter((event) => event.kind === "call" && isCallOf(event, call));
  return writesIn(analysis, run).flatMap(({ effect, event }) => (writesTo(effect, write) ? event : []));
}

function* throughOtherDoors(rule: HouseRule, doors: readonly string[], analysis: Analysis): Generator<Breach> {
  const [covers, isDoorFile] = [coverOf(rule), pathMatcher(doors)];
  const deed = rule.write === undefined ? `calls ${quoted(rule.call ?? "")}` : `writes ${quoted(rule.write)}`;
  let helpers: Set<string> | undefined;
  for (const run of analysis.runs) {
    if (doors.some((door) => labelOf(run) !== "" && picomatch.isMatch(labelOf(run), door, { bash: true }))) continue;
    for (const event of eventsNamed(rule, analysis, run)) {
      const stack = callsTo(event).map((call) => call.function);
      const isDoor = stack.some(
        (each) => isDoorFile(each.site.file.path) || doors.some((door) => comesFrom(each, door)),
      );
      if (isDoor || ![run.file, event.site.file].some(({ path }) => covers(path)) || isTest(run.file.path)) continue;
      if (!run.entry && (helpers ??= namesCalledFrom(analysis.program, doors)).has(lastPart(labelOf(run)))) continue;
      yield {
        event,
        at: siteNear(event),
        message: `${subjectOf(run)} ${deed}, which only ${either(doors)} may.`,
        fix: `Go through ${either(doors)}.`,
      };
    }
  }
}

function* forbiddenCalls(rule: HouseRule, name: string, analysis: Analysis): Generator<Breach> {
  const covers = coverOf(rule);
  for (const event of analysis.runs.flatMap((run) => eventsNamed(rule, analysis, run))) {
    if (covers(event.site.file.path))
      yield { event, message: `${quoted(name)} is called here.`, fix: `Do without ${quoted(name)}.` };
  }
}

function invariantOf({ mustCall, neverCall, call, write, onlyFrom = [] }: HouseRule): string {
  if (mustCall !== undefined) return `Entry points pass ${quoted(mustCall)} before any write.`;
  if (neverCall !== undefined) return `${quoted(neverCall)} is never called.`;
  return `Only ${either(onlyFrom)} may ${write === undefined ? `call ${quoted(call ?? "")}` : `write ${quoted(write)}`}.`;
}

function breachesOf(rule: HouseRule, analysis: Analysis): Iterable<Breach> {
  if (rule.mustCall !== undefined) return ungated(rule, rule.mustCall, analysis);
  if (rule.neverCall !== undefined) return forbiddenCalls(rule, rule.neverCall, analysis);
  return throughOtherDoors(rule, rule.onlyFrom ?? [], analysis);
}

function ruleOf(rule: HouseRule): Rule {
  const invariant = invariantOf(rule);
  return {
    id: `house/${rule.id}`,
    category: "house-rule",
    severity: rule.severity ?? "high",
    title: `The house rule ${rule.id} is broken`,
    invariant,
    surfaces: [],
    reference: {
      risk: invariant,
      file: "",
      wrong: "",
      right: "",
      limits: "It is stated in the repository's settings.",
    },
    *checkRuns(analysis) {
      for (const { event, at = event.site, message, fix } of breachesOf(rule, analysis)) {
        // A forbidden call is one flaw, whoever reaches it.
        const label = rule.neverCall === undefined ? labelOf(event.run) : "";
        yield {
          at,
          run: event.run,
          identity: [label],
          message,
          trace: traceTo(event, "the rule is broken here"),
          impact: "A rule that the rest of the code relies on does not hold here.",
          reproduction: `Run ${subjectOf(event.run).replace(/^This/, "this")}.`,
          fix: rule.message ?? fix,
          regressionTest: `Assert it for ${subjectOf(event.run).replace(/^This/, "this")}: ${invariant}`,
        };
      }
    },
  };
}

/** A file that names what a rule is about is run, though no entry point is in it. */
function namesModel(rules: readonly HouseRule[]): Model {
  const names = rules.flatMap(({ call, write, neverCall }) => call ?? write ?? neverCall ?? []).map(lastPart);
  return { startsFrom: ({ program, path }) => names.some((name) => program.file(path)?.text.includes(name)) };
}

export function housePack({ houseRules }: Settings): Pack {
  const gates = gatesModel(houseRules.flatMap(({ mustCall }) => mustCall ?? []));
  return {
    name: "house",
    rules: houseRules.map(ruleOf),
    models: (settings) => [...sourceModels(settings), storesModel, gates, namesModel(houseRules)],
  };
}
